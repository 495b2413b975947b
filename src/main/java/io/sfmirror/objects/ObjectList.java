package io.sfmirror.objects;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Resolves the config's names and patterns, and finds the mistakes in them. */
public final class ObjectList {
  private static final Logger LOG = LoggerFactory.getLogger(ObjectList.class);

  private ObjectList() {}

  /**
   * All that the config selects, in its order: from the org's objects, those that it names, and
   * those that it has replicated before.
   *
   * @param objectsByTable the objects that have, or had, a table in the schema
   */
  public static List<ConfiguredObject> resolve(
      Config config, List<ObjectSummary> org, Map<String, String> objectsByTable, Names names) {
    Map<String, @Nullable ObjectSummary> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    org.forEach(summary -> known.put(summary.name(), summary));
    // Other configs' tables share the schema. One that a pattern of ours chose has our prefix.
    objectsByTable.forEach(
        (table, object) -> {
          if (table.equals(names.table(object))) {
            known.putIfAbsent(object, null);
          }
        });
    config.objects().stream()
        .map(ObjectEntry::name)
        .filter(name -> !name.isWildcard())
        .forEach(name -> known.putIfAbsent(name.toString(), null));

    Map<ObjectEntry, List<ConfiguredObject>> byEntry = new LinkedHashMap<>();
    config.objects().forEach(entry -> byEntry.put(entry, new ArrayList<>()));
    known.forEach(
        (name, summary) -> {
          ObjectEntry entry = config.entryFor(name);
          if (entry != null) {
            String table = names.table(ReplicatedObject.tableBase(name, entry.settings()));
            requireNonNull(byEntry.get(entry))
                .add(
                    new ConfiguredObject(
                        name, table, entry.settings(), !entry.name().isWildcard(), summary));
          }
        });
    for (ObjectEntry entry : config.objects()) {
      if (!org.isEmpty() && known.keySet().stream().noneMatch(entry.name()::matches)) {
        LOG.warn("The pattern {} matches no object that the user can see", entry.name());
      }
    }
    return byEntry.values().stream().flatMap(List::stream).toList();
  }

  /** Names that match nothing, where that is no error: a misspelt exclusion would go unnoticed. */
  public static List<String> likelyTypos(
      Config config, List<ObjectSummary> org, List<ReplicatedObject> described) {
    List<String> objects = org.stream().map(ObjectSummary::name).toList();
    List<String> fields =
        described.stream()
            .flatMap(object -> object.describe().fieldNames().stream())
            .distinct()
            .toList();
    Stream<String> exclusions =
        config.excludeObjects().stream()
            .filter(name -> !name.isWildcard() && objects.stream().noneMatch(name::matches))
            .map(
                name ->
                    "excludeObjects names %s, which the org does not have.%s"
                        .formatted(name, Suggestions.didYouMean(name.toString(), objects)));
    Stream<String> sharedFields =
        described.stream()
            .map(ReplicatedObject::settings)
            .distinct()
            .flatMap(
                settings ->
                    Stream.of(settings.fields(), settings.excludeFields(), settings.refreshFields())
                        .flatMap(List::stream)
                        .filter(name -> !settings.namedFields().contains(name)))
            .distinct()
            .filter(name -> fields.stream().noneMatch(name::equalsIgnoreCase))
            .map(
                name ->
                    "The config names the field %s, which no selected object has.%s"
                        .formatted(name, Suggestions.didYouMean(name, fields)));
    return Stream.concat(exclusions, sharedFields).toList();
  }

  /** Tables whose names would clash. It compares without case, as some databases do. */
  public static List<String> collisions(List<ConfiguredObject> objects, Names names) {
    List<String> problems = new ArrayList<>();
    Map<String, String> owners = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (ConfiguredObject object : objects) {
      String other = owners.put(object.table(), object.name());
      if (other != null) {
        problems.add(
            "The tables of %s and %s would collide as %s. Give one of them another 'table'."
                .formatted(other, object.name(), object.table()));
      }
    }
    for (ConfiguredObject object : objects) {
      String work = names.work(ReplicatedObject.tableBase(object.name(), object.settings()));
      if (owners.containsKey(work)) {
        problems.add(
            "The work table of %s would collide with %s, the table of %s. Choose another target.workPrefix."
                .formatted(object.name(), work, owners.get(work)));
      }
      if (Stream.of(work, object.table())
          .anyMatch(
              name ->
                  name.matches("(?i)sfmirror_.*|.*__(part\\d+|keys|gone|seen|fields|changed)"))) {
        problems.add(
            "The table %s or its work table %s would collide with sfmirror's own tables. Choose another prefix or 'table'."
                .formatted(object.table(), work));
      }
    }
    return problems;
  }
}
