package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.FieldSelection;
import io.sfmirror.objects.Treatment;
import io.sfmirror.privacy.Derivation.Basis;
import io.sfmirror.privacy.Derivation.RuleMatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out which rows of a {@link FieldHistory} lose their values: those about a protected field,
 * and those about one that waits. The other rows keep theirs.
 */
final class FieldHistoryRules {
  /**
   * Some history rows, and what concerns them.
   *
   * @param kind of the tracked field's values
   * @param match null if no rule reaches them
   * @param holdReason why they wait as a new field; null if they do not
   */
  record Rows(
      Cells cells, ValueKind kind, @Nullable RuleMatch match, @Nullable String holdReason) {}

  private final FieldHistory history;
  private final String object;
  private final @Nullable ObjectDescription describe;
  private final Derivation derivation;
  private final NewFields newFields;
  private final StoredFields stored;
  private final Optional<FieldWatch> watch;

  /** {@code object} is the tracked one, and {@code stored} is about the history's own table. */
  FieldHistoryRules(
      FieldHistory history,
      String object,
      @Nullable ObjectDescription describe,
      Derivation derivation,
      NewFields newFields,
      StoredFields stored) {
    this.history = history;
    this.object = object;
    this.describe = describe;
    this.derivation = derivation;
    this.newFields = newFields;
    this.stored = stored;
    this.watch =
        Optional.ofNullable(describe)
            .map(
                tracked ->
                    FieldWatch.ofTrackedObject(
                        tracked,
                        stored.checkpoint(),
                        field -> derivation.hasRule(FieldRef.of(tracked, field))));
  }

  /** For each tracked field, its rows' cells in each of these columns. */
  List<Rows> byField(List<FieldRef> values) {
    List<Rows> found = new ArrayList<>();
    for (FieldRef field : trackedFields()) {
      RuleMatch match = matchOf(field);
      for (FieldRef value : values) {
        for (Cells cells : cellsOf(field, value.name())) {
          boolean mayWait =
              match == null
                  && stored.treatmentOf(cells) == Treatment.NONE
                  && newFields.wouldBeRead(value);
          found.add(
              new Rows(
                  cells,
                  field.kind(),
                  match == null ? null : match.excludingUnlessText(value),
                  mayWait ? holdReason(field, cells).orElse(null) : null));
        }
      }
    }
    return found;
  }

  private List<Cells> cellsOf(FieldRef tracked, String column) {
    return FieldHistory.namesOf(tracked).stream()
        .map(name -> Cells.where(column, history.nameField().name(), name))
        .toList();
  }

  /**
   * Those of the describe, and any others that the history object names. A formula has no history.
   */
  private List<FieldRef> trackedFields() {
    List<FieldRef> described =
        Stream.ofNullable(describe)
            .flatMap(
                tracked ->
                    tracked.fields().stream()
                        .filter(
                            field ->
                                field.formula() == null && !FieldSelection.followsChanges(field))
                        .map(field -> FieldRef.of(tracked, field)))
            .toList();
    Set<String> names =
        described.stream().flatMap(field -> FieldHistory.namesOf(field).stream()).collect(toSet());
    return Stream.concat(
            described.stream(),
            history
                .listedNames()
                .filter(name -> !names.contains(name))
                .map(name -> FieldRef.named(object, describe, name, "")))
        .toList();
  }

  /** Null if the rows about this field keep their values. */
  private @Nullable RuleMatch matchOf(FieldRef field) {
    // A history row does not say whether it is of a person account, so a rule for those reaches
    // all.
    RuleMatch match = derivation.strongest(field);
    if (match != null) {
      boolean isCopy = !field.type().matches("reference|address|location");
      String reason =
          "has the former values of "
              + field
              + (match.basis() == Basis.OWN_RULE ? "" : ", which " + match.reason());
      return new RuleMatch(
          isCopy ? match.treatment() : Treatment.EXCLUDE, match.rule(), Basis.DERIVED, reason);
    }
    // The change of a lookup has a second row, with the parents' names in place of their Ids.
    List<String> parents =
        field.description() == null || derivation.isAllowed(field)
            ? List.of()
            : field.description().notes().referenceTo();
    for (String parent : ErasureLink.takesManyObjects(parents) ? List.<String>of() : parents) {
      FieldRef name = derivation.origins().standardField(parent, "Name", "string");
      RuleMatch ofName = derivation.strongest(name);
      if (ofName != null) {
        return new RuleMatch(
            Treatment.EXCLUDE,
            ofName.rule(),
            Basis.DERIVED,
            "shows " + name + " for the lookup " + field);
      }
    }
    return null;
  }

  private Optional<String> holdReason(FieldRef tracked, Cells cells) {
    FieldDescription description = tracked.description();
    if (description == null || watch.isEmpty() || derivation.isAllowed(tracked)) {
      return Optional.empty();
    }
    return NewFields.ofWatched(watch.get(), tracked, /* wasChosen= */ false)
        .or(
            () ->
                newFields.ofSource(tracked, !stored.hasSynced() || watch.get().isNew(description)))
        .or(
            () ->
                stored.hasSynced() ? Optional.empty() : newFields.ofRenameBeforeFirstSync(tracked))
        .or(() -> Optional.of("is waiting").filter(why -> stored.isStillWaiting(cells)))
        .map(why -> "has the values of " + tracked + ", which " + why);
  }

  /**
   * For fields that no describe shows, the rules are matched against the name or the type that each
   * row gives.
   */
  List<Rows> byPattern(PrivacyConfig rules, FieldRef value, boolean hasDataType) {
    List<Rows> found = new ArrayList<>();
    for (FieldRule rule : rules.rules()) {
      if (rule.object().matches(object) && (hasDataType || !rule.isForType())) {
        Cells cells =
            rule.isForType()
                ? Cells.where(
                    value.name(),
                    FieldHistory.DATA_TYPE,
                    FieldHistory.dataTypeOf(rule.type().toString()))
                : Cells.where(value.name(), history.nameField().name(), rule.field().toString());
        Treatment treatment = rules.exclude().contains(rule) ? Treatment.EXCLUDE : Treatment.HASH;
        found.add(
            new Rows(
                cells,
                ValueKind.TEXT,
                new RuleMatch(
                        treatment,
                        rule,
                        Basis.DERIVED,
                        "has the former values of any field that matches")
                    .excludingUnlessText(value),
                null));
      }
    }
    return found;
  }

  /**
   * Protected rows about a field that the object no longer has stay so, like the column of a hidden
   * field. There is no rule to restore for them.
   */
  List<Rows> ofVanishedFields() {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    trackedFields().forEach(field -> names.addAll(FieldHistory.namesOf(field)));
    List<Rows> found = new ArrayList<>();
    for (String key : stored.protectedColumns()) {
      Cells cells = Cells.parse(key);
      Cells.Condition condition = cells.condition();
      if (describe != null
          && condition != null
          && history.nameField().is(condition.field())
          && !condition.value().isWildcard()
          && !names.contains(condition.value().toString())) {
        String reason = "is about a protected field that has vanished";
        RuleMatch match = new RuleMatch(stored.treatmentOf(cells), null, Basis.OWN_RULE, reason);
        found.add(new Rows(cells, ValueKind.TEXT, match, null));
      }
    }
    return found;
  }

  /** What the history's checkpoint is to remember of the tracked object's fields. */
  Map<String, String> nextNotes(Predicate<Cells> isProtected) {
    String column = history.valueFields().get(0).name();
    return watch
        .map(
            known ->
                known.nextNotes(
                    field ->
                        cellsOf(FieldRef.of(requireNonNull(describe), field), column).stream()
                            .anyMatch(isProtected),
                    stored.hasAcceptedNewFields()))
        .orElse(Map.of());
  }
}
