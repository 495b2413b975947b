package io.sfmirror.objects;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.Objects.requireNonNullElseGet;

import io.sfmirror.config.Config;
import io.sfmirror.config.IdentifierCase;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.describe.ObjectSummary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
          if (isUsualTableOf(object, table, names)) {
            known.putIfAbsent(object, null);
          }
        });
    config.objects().stream()
        .map(ObjectEntry::name)
        .filter(name -> !name.isWildcard())
        .forEach(name -> known.putIfAbsent(name.toString(), null));

    // In snake case, two objects can want one name. A table that exists keeps its object.
    Map<String, String> owners = new HashMap<>(objectsByTable);
    Map<ObjectEntry, List<ConfiguredObject>> byEntry = new LinkedHashMap<>();
    config.objects().forEach(entry -> byEntry.put(entry, new ArrayList<>()));
    known.forEach(
        (name, summary) -> {
          ObjectEntry entry = config.entryFor(name);
          if (entry != null) {
            String base =
                requireNonNullElseGet(
                    entry.settings().table(), () -> claimTableBase(name, owners, names));
            requireNonNull(byEntry.get(entry))
                .add(
                    new ConfiguredObject(
                        name,
                        base,
                        names.table(base),
                        entry.settings(),
                        !entry.name().isWildcard(),
                        summary));
          }
        });
    for (ObjectEntry entry : config.objects()) {
      if (!org.isEmpty() && known.keySet().stream().noneMatch(entry.name()::matches)) {
        LOG.warn("The pattern {} matches no object that the user can see", entry.name());
      }
    }
    return byEntry.values().stream().flatMap(List::stream).toList();
  }

  /** Those that the config selects and that have a table, for when Salesforce is not asked. */
  public static List<ConfiguredObject> withTables(
      Config config, Map<String, String> objectsByTable, Names names) {
    return resolve(config, List.of(), objectsByTable, names).stream()
        .filter(object -> object.name().equalsIgnoreCase(objectsByTable.get(object.table())))
        .map(object -> object.spelled(requireNonNull(objectsByTable.get(object.table()))))
        .toList();
  }

  /** Whether these names give the object this table, unless it has a {@code table} of its own. */
  public static boolean isUsualTableOf(String object, String table, Names names) {
    return table.equals(names.table(object))
        || (names.isSnakeCase() && table.equals(names.table(Names.numbered(object))));
  }

  /** The object's name, with a number if another object has the table of that name. */
  private static String claimTableBase(String object, Map<String, String> owners, Names names) {
    if (!names.isSnakeCase()) {
      return object;
    }
    String numbered = Names.numbered(object);
    if (object.equalsIgnoreCase(owners.get(names.table(numbered)))) {
      return numbered;
    }
    return object.equalsIgnoreCase(owners.computeIfAbsent(names.table(object), table -> object))
        ? object
        : numbered;
  }

  /**
   * A mistake if objects have tables under the names of another {@code identifierCase}, and none
   * under this one. A sync would load them all again, and leave the old tables to go stale.
   */
  public static Optional<String> changedCase(
      List<ConfiguredObject> objects, Map<String, String> objectsByTable, Names names) {
    List<String> tables = new ArrayList<>();
    for (ConfiguredObject object : objects) {
      if (!objectsByTable.containsKey(object.table())) {
        String base = requireNonNullElse(object.settings().table(), object.name());
        Stream.of(IdentifierCase.values())
            .map(other -> names.in(other).table(base))
            .filter(table -> object.name().equalsIgnoreCase(objectsByTable.get(table)))
            .findFirst()
            .ifPresent(tables::add);
      }
    }
    return tables.isEmpty()
        ? Optional.empty()
        : Optional.of(Names.changeOfCase(String.join(", ", tables)).getMessage());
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
      String work = names.work(object.tableBase());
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
