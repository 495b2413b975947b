package io.sfmirror.command;

import static java.util.Objects.requireNonNull;

import io.sfmirror.config.Config;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.files.ObjectFolder;
import io.sfmirror.objects.ObjectList;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.report.Warnings;
import io.sfmirror.rows.Batches;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.secret.Secrets;
import io.sfmirror.sync.StoredFiles;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Target;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import io.sfmirror.text.Suggestions;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Erases records on request, or undoes that. It needs the database alone. */
public final class Erase {
  private static final int KEY_PREFIX_LENGTH = 3;

  /**
   * What was done to one table.
   *
   * @param rows how many were removed; or for an undoing, how many the next sync reads again
   */
  public record Result(Outcome outcome, long rows) implements Report {}

  private final Config config;
  private final Target target;
  private final Secrets secrets;

  public Erase(Config config, Target target, Secrets secrets) {
    this.config = config;
    this.target = target;
    this.secrets = secrets;
  }

  /**
   * The erasure is recorded first. Whatever fails after that, the table's next sync finishes it.
   */
  public List<Result> erase(String typedObject, List<String> ids) {
    ObjectTables object = find(typedObject);
    try (Inspector inspector = target.inspect()) {
      for (String table : object.tables) {
        requireSamePrefix(
            inspector.table(TableSpec.ofIdsOnly(object.name, table, target.names())), table, ids);
      }
    }
    target.prepare();
    target.recordErasure(object.name, object.tables, ids);
    return object.tables.stream().map(table -> remove(object.name, table, ids)).toList();
  }

  /**
   * Refuses the Ids of other objects. An Id's first three characters, its key prefix, say which
   * object it belongs to. A few objects have several prefixes, so an Id that is in the table is
   * always accepted.
   */
  private static void requireSamePrefix(ReadOnlyTable table, String name, List<String> ids) {
    List<String> anyRow = table.exists() ? table.allRows().first(1) : List.of();
    if (anyRow.isEmpty()) {
      return;
    }
    String storedId = anyRow.get(0);
    List<String> otherPrefix =
        ids.stream().filter(id -> !id.regionMatches(0, storedId, 0, KEY_PREFIX_LENGTH)).toList();
    List<String> refused = notIn(table.allRows(), otherPrefix);
    if (!refused.isEmpty()) {
      throw Failure.usage(
          "The Ids in %s begin with %s, unlike %s. Nothing was erased."
              .formatted(
                  name, storedId.substring(0, KEY_PREFIX_LENGTH), Lists.abridged(refused, 10)),
          "Erase each object's records with a command of their own.");
    }
  }

  private Result remove(String object, String table, List<String> ids) {
    Warnings warnings = new Warnings(secrets);
    TableSpec spec = TableSpec.ofIdsOnly(object, table, target.names());
    try {
      long rows =
          config
              .retries()
              .run(
                  object,
                  failure -> failure.isTransient() || failure.code() == Code.TABLE_LOCKED,
                  () -> {
                    try (LockedTable locked = target.lock(spec, warnings::add)) {
                      warnOfUnknown(locked, table, ids, warnings);
                      long removed = StoredFiles.removeErased(locked, config.s3(), warnings::add);
                      Optional.ofNullable(config.entryFor(object))
                          .map(entry -> entry.settings().blobs())
                          .ifPresent(
                              blobs ->
                                  StoredFiles.removeAllOf(
                                      ids, new ObjectFolder(blobs, object), locked));
                      return removed;
                    }
                  });
      return new Result(new Outcome(object, table, Status.OK, null, warnings.list(), null), rows);
    } catch (Failure e) {
      String error =
          "The erasure is recorded, but "
              + table
              + " may still have the rows or their files, until its next sync or another erase. "
              + e.getMessage();
      return new Result(
          new Outcome(
              object,
              table,
              e.code().postpones() ? Status.POSTPONED : Status.FAILED,
              e.code(),
              warnings.list(),
              secrets.redact(error)),
          0);
    }
  }

  private static List<String> notIn(IdSet stored, List<String> ids) {
    Set<String> unknown = new LinkedHashSet<>(ids);
    Batches.of(ids, Extractor.IDS_PER_QUERY)
        .forEach(batch -> stored.among(batch).first(Integer.MAX_VALUE).forEach(unknown::remove));
    return List.copyOf(unknown);
  }

  /** A mistyped Id would otherwise pass for done. */
  private static void warnOfUnknown(
      LockedTable table, String name, List<String> ids, Warnings warnings) {
    List<String> withoutRow = notIn(table.allRows(), ids);
    List<String> unknown = notIn(table.versions().rowIds(), withoutRow);
    if (unknown.size() < withoutRow.size()) {
      warnings.add(
          "Only the history of "
              + name
              + " still had "
              + Plural.of(withoutRow.size() - unknown.size(), "record")
              + ", which is erased from there.");
    }
    if (!unknown.isEmpty()) {
      warnings.add(
          "Not in "
              + name
              + ", and kept out of it from now on: "
              + Lists.abridged(unknown, 10)
              + ".");
    }
  }

  public List<Result> undo(String typedObject, List<String> ids) {
    ObjectTables object = find(typedObject);
    target.prepare();
    Set<String> undone = Set.copyOf(target.undoErasure(object.name, object.tables, ids));
    List<String> others = ids.stream().filter(id -> !undone.contains(id)).toList();
    List<String> warnings =
        others.isEmpty()
            ? List.of()
            : List.of(
                "Not erased, so there is nothing to undo: " + Lists.abridged(others, 10) + ".");
    return object.tables.stream()
        .map(
            table ->
                new Result(
                    new Outcome(object.name, table, Status.OK, null, warnings, null),
                    undone.size()))
        .toList();
  }

  private record ObjectTables(String name, List<String> tables) {}

  /** Every table in the schema that holds the object, those of other configs included. */
  private ObjectTables find(String typed) {
    Map<String, String> objectsByTable;
    try (Inspector inspector = target.inspect()) {
      objectsByTable = inspector.checkpoints().objectsByTable();
    }
    Set<String> tables = new TreeSet<>(objectsByTable.keySet());
    tables.removeIf(table -> !typed.equalsIgnoreCase(objectsByTable.get(table)));
    String name =
        tables.isEmpty() ? typed : requireNonNull(objectsByTable.get(tables.iterator().next()));
    // The config may name one that has no table yet, or whose checkpoint is gone.
    ObjectList.resolve(config, List.of(), objectsByTable, target.names()).stream()
        .filter(object -> object.name().equalsIgnoreCase(typed))
        .forEach(object -> tables.add(object.table()));
    if (tables.isEmpty()) {
      throw Failure.usage(
          "No table holds "
              + typed
              + ", and the config does not name it."
              + Suggestions.didYouMean(typed, objectsByTable.values()),
          "Give the object's API name, as 'sfmirror status' shows it.");
    }
    return new ObjectTables(name, List.copyOf(tables));
  }
}
