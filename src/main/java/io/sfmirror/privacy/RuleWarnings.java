package io.sfmirror.privacy;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.NamePattern;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.Treatment;
import io.sfmirror.plan.Backfills;
import io.sfmirror.preflight.OrgContext;
import io.sfmirror.secret.HashKey;
import io.sfmirror.sync.UnmatchedColumns;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds privacy settings that are valid, but probably do not do what the user meant. */
record RuleWarnings(PrivacyConfig rules) {
  /** A rule that matches nothing is a typo only if all configured objects were described. */
  List<String> ofConfig(OrgContext context, List<ReplicatedObject> described, boolean sawAll) {
    List<String> warnings = new ArrayList<>();
    HashKey key = rules.key();
    if (key != null && key.isShort()) {
      warnings.add(
          "privacy.hashKey is short enough to be guessed, and the hashed values with it. Make a new"
              + " one with: openssl rand -hex 32");
    }
    if (sawAll && !described.isEmpty()) {
      for (FieldRule rule : rules.rules()) {
        if (described.stream()
            .noneMatch(
                object -> matchesAField(rule, object, context) || reachesAColumn(rule, object))) {
          warnings.add(
              "The privacy rule %s matches no field of any selected object.%s"
                  .formatted(rule, hint(rule, described)));
        }
      }
      for (FieldRule rule : rules.allow()) {
        if (described.stream().noneMatch(object -> matchesAField(rule, object, context))) {
          warnings.add(
              "privacy.allow names %s, which no selected object has.%s"
                  .formatted(rule, hint(rule, described)));
        }
      }
    }
    return warnings;
  }

  /** Of the object, or of one that it shows values of. */
  private static boolean matchesAField(
      FieldRule rule, ReplicatedObject object, OrgContext context) {
    return Stream.concat(
            Stream.of(object.describe()),
            object.protection().otherObjects().stream()
                .flatMap(other -> Stream.ofNullable(context.describes().find(other))))
        .anyMatch(
            describe ->
                describe.fields().stream().anyMatch(field -> rule.matches(describe, field)));
  }

  /** It may reach one that is derived, or that Salesforce no longer shows. */
  private static boolean reachesAColumn(FieldRule rule, ReplicatedObject object) {
    return object.protection().entries().values().stream()
        .anyMatch(entry -> rule.text().equals(entry.rule()) && entry.cells().isWholeColumn());
  }

  private static String hint(FieldRule rule, List<ReplicatedObject> all) {
    Set<String> possibleRules = new TreeSet<>();
    for (ReplicatedObject object : all) {
      for (FieldDescription field : object.describe().fields()) {
        possibleRules.add(
            rule.isForType() ? "type:" + field.type() : object.name() + "." + field.name());
      }
    }
    return Suggestions.didYouMean(rule.text(), possibleRules);
  }

  /** The columns that the rules may be meant for, and that sfmirror cannot be sure of. */
  List<String> ofColumns(ReplicatedObject object, ObjectTable table, Checkpoint checkpoint) {
    List<String> warnings = new ArrayList<>();
    if (!rules.hasRules()) {
      return warnings;
    }
    List<String> ofUnseen =
        object.protection().entries().values().stream()
            .filter(
                entry ->
                    entry.rule() == null
                        && entry.byRules() != Treatment.NONE
                        && StoredFields.treatmentIn(checkpoint, entry.cells().toString())
                            == Treatment.NONE)
            .map(entry -> entry.cells().toString())
            .toList();
    if (!ofUnseen.isEmpty()) {
      warnings.add(
          "These formulas read fields that the user cannot see, and so may show a protected value."
              + " They are excluded, unless privacy.allow lists them: "
              + String.join(", ", ofUnseen)
              + ".");
    }
    List<String> personal =
        new UnmatchedColumns(object, table, checkpoint)
            .all().stream().filter(column -> looksProtected(column, object)).toList();
    if (!personal.isEmpty()) {
      warnings.add(
          "Privacy rules do not reach %s in %s, as sfmirror does not know what field that is. Drop it, or rename it if it is your own."
              .formatted(String.join(", ", personal), object.table().name()));
    }
    List<String> ofUnknownType =
        checkpoint.filledFields().entrySet().stream()
            .filter(
                field ->
                    Backfills.isHidden(field.getValue())
                        && Backfills.typeIn(field.getValue()).isEmpty())
            .map(Map.Entry::getKey)
            .filter(
                field ->
                    object.isHidden(field)
                        && table.hasColumn(field)
                        && object.protection().of(field) == Treatment.NONE)
            .toList();
    if (!ofUnknownType.isEmpty() && rules.rules().stream().anyMatch(FieldRule::isForType)) {
      warnings.add(
          "Privacy rules for types do not reach %s, as Salesforce no longer shows it and its type is unknown. If it holds personal data, name it in a rule or drop the column."
              .formatted(String.join(", ", ofUnknownType)));
    }
    return warnings;
  }

  private boolean looksProtected(String column, ReplicatedObject object) {
    return rules.rules().stream()
            .anyMatch(
                rule ->
                    rule.matchesUndescribed(object.name(), column, "")
                        || (rule.isForType()
                            && new NamePattern("*" + rule.type() + "*").matches(column)))
        || object.describe().fields().stream()
            .anyMatch(
                field ->
                    ColumnNames.hasSameLetters(column, field.name())
                        && object.protection().of(field.name()) != Treatment.NONE);
  }
}
