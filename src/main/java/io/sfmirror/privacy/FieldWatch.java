package io.sfmirror.privacy;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.FillMarks;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * Compares an object's fields with those that a table has seen before, to notice one that may be a
 * protected field under a new name. Salesforce does not say that a field was renamed: one vanishes,
 * and another appears.
 *
 * <p>The checkpoint keeps a note for each watched field, as {@code state|type:length|label}.
 */
final class FieldWatch {
  private static final String PLAIN = "plain";
  private static final String PROTECTED = "protected";
  private static final String GONE = "gone";

  private record Note(String state, String type, String label) {
    static Note parse(String text) {
      List<String> parts = List.of((text + "||").split("\\|", 4));
      return new Note(parts.get(0), parts.get(1), parts.get(2));
    }

    static Note ofProtected(FieldDescription field) {
      return new Note(PROTECTED, typeOf(field), labelOf(field));
    }

    @Override
    public String toString() {
      return state.equals(PLAIN) ? PLAIN : state + "|" + type + "|" + label;
    }
  }

  private final ObjectDescription describe;
  private final Predicate<FieldDescription> hasRule;
  private final Map<String, Note> notes = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  // By name, the fields seen before, with their signatures where those are known.
  private final Map<String, String> seen = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final boolean isOfOwnTable;

  private FieldWatch(
      ObjectDescription describe,
      Checkpoint checkpoint,
      Predicate<FieldDescription> hasRule,
      boolean isOfOwnTable) {
    this.describe = describe;
    this.hasRule = hasRule;
    this.isOfOwnTable = isOfOwnTable;
    String prefix = (isOfOwnTable ? checkpoint.object() : describe.name()) + ".";
    checkpoint
        .tableState()
        .privacy()
        .watchedFields()
        .forEach(
            (key, text) -> {
              if (key.regionMatches(true, 0, prefix, 0, prefix.length())) {
                notes.put(key.substring(prefix.length()), Note.parse(text));
              }
            });
    notes.keySet().forEach(name -> seen.put(name, ""));
  }

  /** For the object that the checkpoint's table holds, or held under another name. */
  static FieldWatch ofOwnTable(
      ObjectDescription describe, Checkpoint checkpoint, Predicate<FieldDescription> hasRule) {
    FieldWatch watch = new FieldWatch(describe, checkpoint, hasRule, true);
    StoredFields.namesIn(checkpoint).forEach(name -> watch.seen.put(name, ""));
    checkpoint
        .filledFields()
        .forEach((name, entry) -> watch.seen.put(name, FillMarks.signatureIn(entry).orElse("")));
    // Earlier releases kept no notes.
    checkpoint.tableState().protectedColumns().stream()
        .filter(key -> Cells.parse(key).isWholeColumn())
        .forEach(name -> watch.notes.putIfAbsent(name, new Note(PROTECTED, "", "")));
    return watch;
  }

  /** For the object whose field history the checkpoint's table holds. */
  static FieldWatch ofTrackedObject(
      ObjectDescription describe, Checkpoint checkpoint, Predicate<FieldDescription> hasRule) {
    return new FieldWatch(describe, checkpoint, hasRule, false);
  }

  boolean isNew(FieldDescription field) {
    return !seen.isEmpty() && !seen.containsKey(field.name());
  }

  boolean isNewOrChanged(FieldDescription field) {
    String signature = seen.getOrDefault(field.name(), "");
    return isNew(field)
        || (!signature.isEmpty() && !signature.equals(ReplicatedObject.signature(field)));
  }

  /** Why the field may hold a protected field's values. Empty if there is no reason to think so. */
  Optional<String> suspicion(FieldDescription field) {
    if (!isNewOrChanged(field)) {
      return Optional.empty();
    }
    for (Map.Entry<String, Note> other : notes.entrySet()) {
      Note note = other.getValue();
      if (hasJustLostItsRule(other.getKey(), note)) {
        return Optional.of("appeared or changed as a rule stopped matching " + other.getKey());
      }
      // A field can be renamed while it is hidden, or make way for a new one of its old name.
      if (isNew(field)
          && (note.label.equals(labelOf(field))
              || (note.state.equals(GONE) && note.type.equals(typeOf(field))))) {
        return Optional.of("has the label or type that the protected " + other.getKey() + " had");
      }
    }
    return Optional.empty();
  }

  private boolean hasJustLostItsRule(String name, Note note) {
    if (!note.state.equals(PROTECTED)) {
      return false;
    }
    FieldDescription now = describe.field(name);
    return now == null
        || (!note.type.isEmpty() && !note.type.equals(typeOf(now)) && !hasRule.test(now));
  }

  /**
   * The notes for the next run, by {@code Object.Field}.
   *
   * @param isProtected whether a field's values are protected, by a rule or because they were
   *     before
   * @param forgetsGone once someone has looked at the new fields, a vanished one casts no more
   *     doubt on later ones
   */
  Map<String, String> nextNotes(Predicate<FieldDescription> isProtected, boolean forgetsGone) {
    Map<String, Note> next = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    notes.forEach(
        (name, note) -> {
          if (!note.state.equals(PLAIN) && describe.field(name) == null) {
            next.put(
                name, forgetsGone ? new Note(GONE, "", "") : new Note(GONE, note.type, note.label));
          }
        });
    for (FieldDescription field : describe.fields()) {
      if (isProtected.test(field)) {
        next.put(field.name(), Note.ofProtected(field));
      } else if (!isOfOwnTable) {
        // A table's own plain fields are in its checkpoint already.
        next.put(field.name(), new Note(PLAIN, "", ""));
      }
    }
    return next.entrySet().stream()
        .collect(
            toMap(
                note -> describe.name() + "." + note.getKey(), note -> note.getValue().toString()));
  }

  private static String typeOf(FieldDescription field) {
    return field.type() + ":" + field.length();
  }

  /** Never empty, so that it differs from a label that is not known. */
  private static String labelOf(FieldDescription field) {
    return Hashes.hex(field.label());
  }
}
