package io.sfmirror.plan;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.checkpoint.Upkeep.Kind;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ReplicatedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Tracks back-fills in a checkpoint's {@code filledFields}. A filled field has its signature there,
 * and one that the current pass is filling has its signature behind a prefix.
 *
 * <p>Any change that makes a column's values outdated also replaces that entry. So a field that is
 * changed, hidden or dropped halfway through a pass does not count as filled at its end.
 */
public final class Backfills {
  private static final String FILLING = "filling:";
  private static final String UNFILLED = "unfilled";

  private static final String HIDDEN = "hidden";

  private Backfills() {}

  /**
   * In place of the signature of a field that Salesforce no longer shows, so that it is refilled if
   * it shows again. The type is kept for privacy rules that go by it.
   */
  public static String hidden(String formerEntry) {
    String type = typeIn(formerEntry);
    return type.isEmpty() ? HIDDEN : HIDDEN + ":" + type;
  }

  public static boolean isHidden(String entry) {
    return entry.startsWith(HIDDEN);
  }

  /** The field's type, or an empty text if the entry does not have it. */
  public static String typeIn(String entry) {
    return entry.replaceFirst("^(" + FILLING + "|" + UNFILLED + "|" + HIDDEN + ":?)", "")
        .split(":", 2)[0];
  }

  /** Whether every row has the field's value, as of the last commit. */
  public static boolean isFilled(Checkpoint checkpoint, String field) {
    String entry = checkpoint.filledFields().get(field);
    return entry != null && signatureIn(entry).equals(Optional.of(entry));
  }

  /** The fields that wait for a back-fill, from the checkpoint alone. */
  public static List<String> awaitingBackfill(Checkpoint checkpoint) {
    return checkpoint.filledFields().entrySet().stream()
        .filter(entry -> entry.getValue().equals(UNFILLED) || entry.getValue().startsWith(FILLING))
        .map(Map.Entry::getKey)
        .toList();
  }

  /** For when the field's column has lost values. */
  public static Checkpoint emptied(Checkpoint checkpoint, String field) {
    String entry = checkpoint.filledFields().get(field);
    return entry == null || isHidden(entry)
        ? checkpoint
        : with(checkpoint, Map.of(field, UNFILLED));
  }

  /**
   * The signature that the field had when it was last filled. Empty if the entry does not have it.
   */
  public static Optional<String> signatureIn(String entry) {
    return isHidden(entry) || entry.equals(UNFILLED)
        ? Optional.empty()
        : Optional.of(entry.replaceFirst("^" + FILLING, ""));
  }

  /**
   * The unfilled fields that the current pass is filling, or that only withheld rows still lack.
   */
  static List<FieldDescription> beingFilled(ReplicatedObject object, Checkpoint checkpoint) {
    Upkeep upkeep = checkpoint.upkeep();
    if (!upkeep.isUnderWay(Kind.BACKFILL) && !upkeep.isUnfinished(Kind.BACKFILL)) {
      return List.of();
    }
    Map<String, String> signatures = object.fieldSignatures();
    return object.fields().stream()
        .filter(
            field ->
                (FILLING + signatures.get(field.name()))
                    .equals(checkpoint.filledFields().get(field.name())))
        .toList();
  }

  /** The unfilled fields that need a new pass. */
  static List<FieldDescription> notBegun(ReplicatedObject object, Checkpoint checkpoint) {
    List<FieldDescription> fields =
        new ArrayList<>(object.unfilledFields(checkpoint.filledFields()));
    fields.removeAll(beingFilled(object, checkpoint));
    return fields;
  }

  /** By field name, the entries that stand in for the signatures of unfilled fields. */
  public static Map<String, String> ofUnfilled(ReplicatedObject object, Checkpoint checkpoint) {
    Map<String, String> entries = entries(object, beingFilled(object, checkpoint), FILLING);
    notBegun(object, checkpoint).forEach(field -> entries.put(field.name(), UNFILLED));
    return entries;
  }

  /** Entries that mark the fields which have no column yet as unfilled. */
  public static Map<String, String> ofPostponed(ReplicatedObject object) {
    return object.table().postponedFields().stream()
        .collect(toMap(FieldDescription::name, field -> UNFILLED));
  }

  static Checkpoint begun(ReplicatedObject object, Checkpoint checkpoint) {
    return with(
        checkpoint, entries(object, object.unfilledFields(checkpoint.filledFields()), FILLING));
  }

  static Checkpoint finished(ReplicatedObject object, Checkpoint checkpoint) {
    return with(checkpoint, entries(object, beingFilled(object, checkpoint), ""));
  }

  private static Map<String, String> entries(
      ReplicatedObject object, List<FieldDescription> fields, String prefix) {
    Map<String, String> signatures = object.fieldSignatures();
    Map<String, String> entries = new TreeMap<>();
    fields.forEach(field -> entries.put(field.name(), prefix + signatures.get(field.name())));
    return entries;
  }

  private static Checkpoint with(Checkpoint checkpoint, Map<String, String> entries) {
    Map<String, String> all = new TreeMap<>(checkpoint.filledFields());
    all.putAll(entries);
    return checkpoint.withFields(all, checkpoint.pendingRetypes());
  }
}
