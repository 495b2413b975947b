package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.sfmirror.config.FieldRule;
import io.sfmirror.config.PrivacyConfig;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.FieldSelection;
import io.sfmirror.objects.Treatment;
import io.sfmirror.privacy.Derivation.Reach;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields whose changes a history object lists, and the rules that reach their rows.
 *
 * @param describe that of their object, if there is one
 */
record TrackedFields(
    FieldHistory history,
    String object,
    @Nullable ObjectDescription describe,
    Derivation derivation,
    Origins origins) {
  static final String ANY_THAT_MATCHES = "has the former values of any field that matches";

  // A lookup with more parents cannot be tracked.
  private static final int MOST_PARENTS = 3;

  /**
   * Those of the describe, and any others that the history object names. A formula has no history.
   */
  List<FieldRef> all() {
    List<FieldRef> described =
        describe == null
            ? List.of()
            : describe.fields().stream()
                .filter(field -> field.formula() == null && !FieldSelection.followsChanges(field))
                .map(field -> FieldRef.of(requireNonNull(describe), field))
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

  /**
   * Null if the rows about this field keep their values. A row does not say whether it is of a
   * person account, so a rule for those reaches all.
   */
  @Nullable Reach reachOf(FieldRef field) {
    Reach reach = strongest(field);
    if (reach != null) {
      boolean isCopy = !field.type().matches("reference|address|location");
      return new Reach(
          isCopy ? reach.treatment() : Treatment.EXCLUDE,
          reach.rule(),
          true,
          "has the former values of "
              + field
              + (reach.isDerived() ? ", which " + reach.reason() : ""));
    }
    // The change of a lookup has a second row, with the parents' names in place of their Ids.
    List<String> parents =
        field.description() == null || derivation.isAllowed(field)
            ? List.of()
            : field.description().notes().referenceTo();
    for (String parent : parents.size() <= MOST_PARENTS ? parents : List.<String>of()) {
      FieldRef name = origins.standardField(parent, "Name", "string");
      Reach ofName = strongest(name);
      if (ofName != null) {
        return new Reach(
            Treatment.EXCLUDE, ofName.rule(), true, "shows " + name + " for the lookup " + field);
      }
    }
    return null;
  }

  private @Nullable Reach strongest(FieldRef field) {
    Derivation.Result reach = derivation.reach(field, derivation.sourcesOf(field));
    return reach.inPersonAccounts() != null ? reach.inPersonAccounts() : reach.inAllRows();
  }

  /**
   * For fields that no describe shows, the rules are matched against what each row says of its
   * field.
   */
  Map<Cells, Reach> ofHiddenFields(PrivacyConfig rules, FieldRef value, boolean hasDataType) {
    Map<Cells, Reach> found = new LinkedHashMap<>();
    for (FieldRule rule : rules.rules()) {
      if (rule.object().matches(object) && (hasDataType || !rule.isForType())) {
        Cells cells =
            rule.isForType()
                ? Cells.where(
                    value.name(),
                    FieldHistory.DATA_TYPE,
                    FieldHistory.dataTypeOf(rule.type().toString()))
                : Cells.where(value.name(), history.nameField().name(), rule.field().toString());
        boolean isHashed = !rules.exclude().contains(rule) && value.kind() == ValueKind.TEXT;
        found.putIfAbsent(
            cells,
            new Reach(isHashed ? Treatment.HASH : Treatment.EXCLUDE, rule, true, ANY_THAT_MATCHES));
      }
    }
    return found;
  }
}
