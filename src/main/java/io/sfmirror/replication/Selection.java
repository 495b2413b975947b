package io.sfmirror.replication;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.config.NamePattern;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.database.Names;
import io.sfmirror.describe.ObjectSummary;
import io.sfmirror.text.Suggestions;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the configured objects in the org, and refuses a list whose tables would collide. */
final class Selection {
  private static final Logger LOG = LoggerFactory.getLogger(Selection.class);

  /**
   * A selected object.
   *
   * @param summary null if the org does not have it, or no longer
   */
  record Item(
      String name, ObjectSettings settings, boolean named, @Nullable ObjectSummary summary) {
    String table(Names names) {
      return names.table(Mapping.tableBase(name, settings));
    }
  }

  private Selection() {}

  /**
   * All that the config selects, in its order: the org's objects, those it names, and those it has
   * had.
   */
  static List<Item> of(
      Config config, List<ObjectSummary> org, Collection<String> replicatedBefore) {
    Map<String, @Nullable ObjectSummary> known = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    org.forEach(summary -> known.put(summary.name(), summary));
    Stream.concat(
            replicatedBefore.stream(),
            config.objects().stream()
                .map(ObjectEntry::name)
                .filter(name -> !name.isWildcard())
                .map(NamePattern::toString))
        .forEach(name -> known.putIfAbsent(name, null));
    Map<ObjectEntry, List<Item>> byEntry = new LinkedHashMap<>();
    config.objects().forEach(entry -> byEntry.put(entry, new ArrayList<>()));
    known.forEach(
        (name, summary) -> {
          ObjectEntry entry = config.entryFor(name);
          if (entry != null) {
            requireNonNull(byEntry.get(entry))
                .add(new Item(name, entry.settings(), !entry.name().isWildcard(), summary));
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
  static List<String> likelyTypos(Config config, List<ObjectSummary> org, List<Mapping> mappings) {
    List<String> objects = org.stream().map(ObjectSummary::name).toList();
    List<String> fields =
        mappings.stream()
            .flatMap(mapping -> mapping.object().fieldNames().stream())
            .distinct()
            .toList();
    Stream<String> exclusions =
        config.excludeObjects().stream()
            .filter(name -> !name.isWildcard() && objects.stream().noneMatch(name::matches))
            .map(
                name ->
                    "excludeObjects names "
                        + name
                        + ", which the org does not have."
                        + Suggestions.didYouMean(name.toString(), objects));
    Stream<String> shared =
        mappings.stream()
            .map(Mapping::settings)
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
                    "The config names the field "
                        + name
                        + ", which no selected object has."
                        + Suggestions.didYouMean(name, fields));
    return Stream.concat(exclusions, shared).toList();
  }

  /** Compares without case, as some databases do. */
  static List<String> collisions(List<Item> items, Names names) {
    List<String> problems = new ArrayList<>();
    Map<String, String> owners = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Item item : items) {
      String table = item.table(names);
      String other = owners.put(table, item.name());
      if (other != null) {
        problems.add(
            "The tables of "
                + other
                + " and "
                + item.name()
                + " would collide as "
                + table
                + ". Give one of them another 'table'.");
      }
    }
    for (Item item : items) {
      String work = names.work(Mapping.tableBase(item.name(), item.settings()));
      if (owners.containsKey(work)) {
        problems.add(
            "The work table of "
                + item.name()
                + " would collide with "
                + work
                + ", the table of "
                + owners.get(work)
                + ". Choose another target.workPrefix.");
      }
      if (Stream.of(work, item.table(names))
          .anyMatch(
              name ->
                  name.matches("(?i)sfmirror_.*|.*__(part\\d+|keys|gone|seen|fields|changed)"))) {
        problems.add(
            "The table "
                + item.table(names)
                + " or its work table "
                + work
                + " would collide with sfmirror's own tables. Choose another prefix or 'table'.");
      }
    }
    return problems;
  }
}
