package io.sfmirror.plan;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.checkpoint.TableState;
import io.sfmirror.config.FieldRule;
import io.sfmirror.config.Privacy;
import io.sfmirror.config.Privacy.Treatment;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.ReplicatedObject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out what the privacy rules demand of the values that a table already has. It looks at
 * nothing but its arguments.
 *
 * <p>A column holds plain values, hashes under one key, or nothing, and never a mix, unless
 * something else has written to it. The checkpoint says which. So a value is hashed only on the way
 * from plain to hashed, and never twice.
 *
 * @param describe null if there is none to be had. The checkpoint's fields are then all it knows.
 * @param replicated the fields whose values the run is about to write
 */
public record ProtectionPlanner(
    Privacy privacy,
    Checkpoint checkpoint,
    @Nullable ObjectDescription describe,
    List<FieldDescription> replicated) {
  /** What is done to a column. */
  public enum Action {
    /**
     * Its values cannot be turned into what is wanted. If the field is replicated, it is refilled.
     */
    CLEAR,
    HASH,
    /** It is empty, so only the checkpoint changes. */
    NONE
  }

  /**
   * One field's step.
   *
   * @param kind of its plain values
   * @param mark what {@link TableState#protection} says afterwards
   */
  public record Step(String field, ValueKind kind, Action action, @Nullable String mark) {
    /** Whether the column takes plain values from now on. */
    public boolean endsProtection() {
      return mark == null;
    }
  }

  private record Known(String name, ValueKind kind, Treatment treatment) {}

  public static ProtectionPlanner of(ReplicatedObject object, Checkpoint checkpoint) {
    return new ProtectionPlanner(
        object.settings().privacy(),
        checkpoint,
        object.describe(),
        object.table().fieldsWithColumns());
  }

  /** The steps for rules, or a key, that have changed since the checkpoint was saved. */
  public List<Step> changes() {
    if (!privacy.hasRules() && checkpoint.tableState().protection().isEmpty()) {
      return List.of();
    }
    return knownFields().flatMap(field -> Stream.ofNullable(change(field))).toList();
  }

  /**
   * The fields whose hashes are of another key than the config's, and would be cleared for that
   * alone.
   */
  public List<String> hashedWithAnotherKey() {
    return privacy.key() == null || checkpoint.tableState().protection().isEmpty()
        ? List.of()
        : knownFields()
            .filter(
                field ->
                    field.treatment != Treatment.EXCLUDE
                        && checkpoint.tableState().isHashed(field.name)
                        && !keyMark().equals(markOf(field)))
            .map(Known::name)
            .toList();
  }

  /**
   * The fields that the config's rules alone would replicate with less protection than their
   * columns have.
   */
  public static List<String> lifted(ReplicatedObject object, Checkpoint checkpoint) {
    Map<String, Treatment> stored = checkpoint.tableState().protectedFields();
    Privacy rules = object.settings().privacy().rulesAlone();
    return object.describe().fields().stream()
        .filter(
            field ->
                stored.containsKey(field.name())
                    && (object.selection().isListed(field) || object.fields().contains(field))
                    && (!field.isBlob() || object.settings().blobs() != null))
        .filter(
            field ->
                rules.treatmentOf(object.describe(), field).compareTo(stored.get(field.name())) < 0)
        .map(FieldDescription::name)
        .toList();
  }

  /** Whether a rule covers a field whose column has not been cleared or hashed. */
  public boolean mayHoldPlainValues() {
    return knownFields()
        .anyMatch(field -> field.treatment != Treatment.NONE && markOf(field) == null);
  }

  /** Whether the rule covers a field of the table, which Salesforce may no longer show. */
  public static boolean coversStoredField(FieldRule rule, Checkpoint checkpoint) {
    return checkpoint.filledFields().entrySet().stream()
        .anyMatch(
            field ->
                rule.matchesUndescribed(
                    checkpoint.object(), field.getKey(), FillMarks.typeIn(field.getValue())));
  }

  /**
   * The steps of the present rules once more, for a table that something else may have written to.
   */
  public List<Step> toReapply() {
    return knownFields()
        .filter(field -> field.treatment != Treatment.NONE && !lacksKey(field))
        .map(
            field ->
                new Step(
                    field.name,
                    field.kind,
                    checkpoint.tableState().isHashed(field.name) ? Action.HASH : Action.CLEAR,
                    markOf(field)))
        .toList();
  }

  /**
   * The step from what the column holds to what the rules want, or null if there is none to take.
   *
   * <pre>
   * the column holds   the rules say: exclude   hash    nothing
   * plain values                      clear     hash    -
   * nothing                           note      note*   note*
   * this key's hashes                 clear     -       clear*
   * another's hashes                  clear     clear   clear
   *
   * * only if the field is replicated
   * </pre>
   */
  private @Nullable Step change(Known field) {
    if (lacksKey(field)) {
      return null;
    }
    String stored = markOf(field);
    boolean isReplicated = replicated.stream().anyMatch(other -> other.is(field.name));
    String wanted =
        switch (field.treatment) {
          case EXCLUDE -> TableState.EMPTY;
          case HASH -> keyMark();
          case NONE -> null;
        };
    if (Objects.equals(stored, wanted)) {
      return null;
    }
    if (stored == null) {
      return new Step(
          field.name,
          field.kind,
          field.treatment == Treatment.HASH ? Action.HASH : Action.CLEAR,
          wanted);
    }
    if (!checkpoint.tableState().isHashed(field.name)) {
      return isReplicated || isExcludedByRule(field)
          ? new Step(field.name, field.kind, Action.NONE, wanted)
          : null;
    }
    // No plain value will join these hashes, and their key has not been replaced.
    boolean keepsUnusedHashes =
        wanted == null && !isReplicated && (privacy.key() == null || stored.equals(keyMark()));
    return keepsUnusedHashes
        ? null
        : new Step(field.name, field.kind, Action.CLEAR, isReplicated ? wanted : TableState.EMPTY);
  }

  /**
   * The column stays hashed although the config has neither its rule nor a key. It is left as it
   * is.
   */
  private boolean lacksKey(Known field) {
    return field.treatment == Treatment.HASH && privacy.key() == null;
  }

  private boolean isExcludedByRule(Known field) {
    FieldDescription described = describe == null ? null : describe.field(field.name);
    return describe != null
        && described != null
        && privacy.rulesAlone().treatmentOf(describe, described) == Treatment.EXCLUDE;
  }

  private String keyMark() {
    return TableState.hashedWith(requireNonNull(privacy.key()));
  }

  private @Nullable String markOf(Known field) {
    return checkpoint.tableState().protection().get(field.name);
  }

  /** A field that is hidden or deleted has left the describe, and its column still has values. */
  private Stream<Known> knownFields() {
    Map<String, Known> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Stream.of(
            checkpoint.filledFields(),
            checkpoint.tableState().protection(),
            checkpoint.tableState().history().fieldTypes(),
            checkpoint.tableState().columns())
        .flatMap(byField -> byField.keySet().stream())
        .forEach(name -> known.put(name, remembered(name)));
    FileMarks files = checkpoint.tableState().files();
    if (files != null) {
      files
          .fields()
          .forEach(
              name ->
                  known.put(
                      name,
                      new Known(
                          name,
                          ValueKind.TEXT,
                          privacy.treatmentOf(
                              checkpoint.object(), name, FieldDescription.BLOB_TYPE))));
    }
    if (describe != null) {
      for (FieldDescription field : describe.fields()) {
        if (!field.isCompound()) {
          known.put(
              field.name(),
              new Known(field.name(), field.kind(), privacy.treatmentOf(describe, field)));
        }
      }
    }
    return known.values().stream();
  }

  private Known remembered(String field) {
    String type =
        checkpoint
            .tableState()
            .history()
            .fieldTypes()
            .getOrDefault(
                field, FillMarks.typeIn(checkpoint.filledFields().getOrDefault(field, "")));
    return new Known(
        field,
        FieldDescription.kindOf(type, 0),
        privacy.treatmentOf(checkpoint.object(), field, type));
  }
}
