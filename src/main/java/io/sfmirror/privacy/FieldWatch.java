package io.sfmirror.privacy;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.plan.Backfills;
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

  // In place of the signature of a field that had vanished, so that it counts as changed if it
  // returns.
  private static final String HIDDEN = "hidden";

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
    PrivacyState.of(checkpoint)
        .watchedFields()
        .forEach(
            (key, text) -> {
              if (key.regionMatches(true, 0, prefix, 0, prefix.length())) {
                notes.put(key.substring(prefix.length()), Note.parse(text));
              }
            });
    if (!isOfOwnTable) {
      notes.forEach((name, note) -> seen.put(name, note.state.equals(GONE) ? HIDDEN : ""));
    }
  }

  /** For the object that the checkpoint's table holds, or held under another name. */
  static FieldWatch ofOwnTable(
      ObjectDescription describe, Checkpoint checkpoint, Predicate<FieldDescription> hasRule) {
    FieldWatch watch = new FieldWatch(describe, checkpoint, hasRule, true);
    ColumnNames.storedFields(checkpoint).forEach(name -> watch.seen.put(name, ""));
    checkpoint
        .filledFields()
        .forEach(
            (name, entry) ->
                watch.seen.put(
                    name,
                    Backfills.isHidden(entry) ? HIDDEN : Backfills.signatureIn(entry).orElse("")));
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
  Optional<String> holdReason(FieldDescription field) {
    for (Map.Entry<String, Note> other : notes.entrySet()) {
      String name = other.getKey();
      Note note = other.getValue();
      if (field.is(name)) {
        if (note.state.equals(GONE) && !note.type.isEmpty()) {
          return Optional.of("was protected or waiting when it vanished");
        }
      } else if (isNewOrChanged(field) && hasJustLostItsRule(name, note)) {
        return Optional.of("appeared or changed as a rule stopped matching " + name);
      } else if (note.label.equals(labelOf(field))
          && (isNew(field) || hasLostItsLabel(name, note))) {
        // A label stays through a rename, even to a name that another field had.
        return Optional.of("has the label that the protected " + name + " had");
      } else if (isNewOrChanged(field)
          && note.state.equals(GONE)
          && note.type.equals(typeOf(field))) {
        // A field can be renamed while it is hidden.
        return Optional.of("has the type and length that the protected " + name + " had");
      }
    }
    return Optional.empty();
  }

  /** Whether the table had the field protected or waiting, under this name or another. */
  boolean wasGuarded(FieldDescription field) {
    return notes.containsKey(field.name()) || holdReason(field).isPresent();
  }

  private boolean hasLostItsLabel(String name, Note note) {
    FieldDescription now = describe.field(name);
    return now == null || !note.label.equals(labelOf(now));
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
   * @param isProtected whether a field's values are kept out or hashed, for whatever reason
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
