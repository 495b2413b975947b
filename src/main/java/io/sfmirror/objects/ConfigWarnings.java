package io.sfmirror.objects;

import io.sfmirror.config.Config;
import io.sfmirror.config.FieldRule;
import io.sfmirror.config.Privacy;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.formula.FormulaInputs;
import io.sfmirror.secret.HashKey;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds settings that are valid, but probably do not do what the user meant. */
public final class ConfigWarnings {
  private ConfigWarnings() {}

  /** A misspelt exclusion would go unnoticed. */
  public static List<String> ofObjectList(Config config, List<ObjectSummary> org) {
    List<String> objects = org.stream().map(ObjectSummary::name).toList();
    return config.excludeObjects().stream()
        .filter(name -> !name.isWildcard() && objects.stream().noneMatch(name::matches))
        .map(
            name ->
                "excludeObjects names %s, which the org does not have.%s"
                    .formatted(name, Suggestions.didYouMean(name.toString(), objects)))
        .toList();
  }

  public static Optional<String> ofHashKey(Privacy privacy) {
    HashKey key = privacy.key();
    return key == null || !key.isShort()
        ? Optional.empty()
        : Optional.of(
            "privacy.hashKey is short enough to be guessed, and the hashed values with it. Make a"
                + " new one with: openssl rand -hex 32");
  }

  /**
   * Fields and privacy rules that match nothing. It takes all configured objects to tell.
   *
   * @param coversStoredField whether a rule matches a field that a table already has
   */
  public static List<String> unmatched(
      Config config, List<ReplicatedObject> all, Predicate<FieldRule> coversStoredField) {
    List<String> fields =
        all.stream().flatMap(object -> object.describe().fieldNames().stream()).distinct().toList();
    Stream<String> sharedFields =
        all.stream()
            .map(ReplicatedObject::settings)
            .distinct()
            .flatMap(
                settings ->
                    settings.listedFields().stream()
                        .filter(name -> !settings.namedFields().contains(name)))
            .distinct()
            .filter(name -> fields.stream().noneMatch(name::equalsIgnoreCase))
            .map(
                name ->
                    "The config names the field %s, which no selected object has.%s"
                        .formatted(name, Suggestions.didYouMean(name, fields)));
    Stream<String> rules =
        config.privacy().rules().stream()
            .filter(
                rule -> all.stream().noneMatch(object -> matchesAField(rule, object.describe())))
            .filter(coversStoredField.negate())
            .map(
                rule ->
                    "The privacy rule %s matches no field of any selected object.%s"
                        .formatted(rule, hint(rule, all)));
    return Stream.concat(sharedFields, rules).toList();
  }

  private static boolean matchesAField(FieldRule rule, ObjectDescription object) {
    return object.fields().stream().anyMatch(field -> rule.matches(object, field));
  }

  private static String hint(FieldRule rule, List<ReplicatedObject> all) {
    Set<String> possibleRules = new TreeSet<>();
    for (ReplicatedObject object : all) {
      for (FieldDescription field : object.describe().fields()) {
        possibleRules.add(
            rule.type().isWildcard() ? object.name() + "." + field.name() : "type:" + field.type());
      }
    }
    return Suggestions.didYouMean(rule.text(), possibleRules);
  }

  public static List<String> of(ReplicatedObject object, Config config) {
    return Stream.concat(
            droppedExclusions(object, config).stream(),
            object.selection().indexWarning(object.fields()).stream())
        .toList();
  }

  /** An object's own list replaces that of the defaults or of a pattern, and does not add to it. */
  private static Optional<String> droppedExclusions(ReplicatedObject object, Config config) {
    List<String> inherited = new ArrayList<>(config.defaults().excludeFields());
    config.objects().stream()
        .filter(entry -> entry.name().isWildcard() && entry.name().matches(object.name()))
        .forEach(entry -> inherited.addAll(entry.settings().excludeFields()));
    if (inherited.isEmpty()) {
      return Optional.empty();
    }
    List<String> copied =
        object.fields().stream()
            .filter(
                field ->
                    !field.hashed()
                        && object.selection().isListed(field)
                        && object.selection().isAmong(inherited, field))
            .map(FieldDescription::name)
            .toList();
    return copied.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s copies %s, although excludeFields under defaults or a pattern has that: an object's own entry replaces those lists. Repeat the exclusion in its entry, or use privacy.exclude, which nothing overrides."
                .formatted(object.name(), String.join(", ", copied)));
  }

  /** Salesforce computes these fields, so they can show a protected value in the clear. */
  public static List<String> revealingFields(
      ReplicatedObject object, FormulaInputs.Describes parents) {
    Privacy privacy = object.settings().privacy();
    if (!privacy.hasRules()) {
      return List.of();
    }
    List<String> warnings = new ArrayList<>();
    for (FieldDescription field : object.fields()) {
      List<String> revealed =
          inputsOf(field, object.describe(), parents)
              .filter(input -> isProtected(input, privacy))
              .map(input -> input.object() + "." + input.field())
              .distinct()
              .toList();
      if (!field.hashed() && !revealed.isEmpty()) {
        warnings.add(
            "%s.%s is %s the protected %s, and may show its value. Add a privacy rule for it too."
                .formatted(
                    object.name(),
                    field.name(),
                    field.formula() == null ? "made from" : "a formula that reads",
                    String.join(", ", revealed)));
      }
    }
    return warnings;
  }

  /** What a formula reads, or the parts of a field such as Name. */
  private static Stream<FormulaInputs.Input> inputsOf(
      FieldDescription field, ObjectDescription object, FormulaInputs.Describes parents) {
    return field.formula() != null
        ? FormulaInputs.fieldsReadBy(field, object, parents).stream()
        : object.fields().stream()
            .filter(part -> field.name().equals(part.compound()) && !part.is(field.name()))
            .map(part -> new FormulaInputs.Input(object.name(), part.name(), object));
  }

  private static boolean isProtected(FormulaInputs.Input input, Privacy privacy) {
    ObjectDescription describe = input.describe();
    FieldDescription field = describe == null ? null : describe.field(input.field());
    return (describe == null || field == null
            ? privacy.treatmentOf(input.object(), input.field(), "")
            : privacy.treatmentOf(describe, field))
        != Privacy.Treatment.NONE;
  }
}
