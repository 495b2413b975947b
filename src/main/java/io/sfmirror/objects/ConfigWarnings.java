package io.sfmirror.objects;

import io.sfmirror.config.Config;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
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

  /** Fields that match nothing. It takes all configured objects to tell. */
  public static List<String> unmatched(List<ReplicatedObject> all) {
    List<String> fields =
        all.stream().flatMap(object -> object.describe().fieldNames().stream()).distinct().toList();
    return all.stream()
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
                    .formatted(name, Suggestions.didYouMean(name, fields)))
        .toList();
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
}
