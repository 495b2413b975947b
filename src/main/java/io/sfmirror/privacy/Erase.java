package io.sfmirror.privacy;

import io.sfmirror.config.Config;
import io.sfmirror.database.Follower;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import io.sfmirror.privacy.ErasureEntry.Role;
import io.sfmirror.privacy.SchemaTables.Table;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.report.Warnings;
import io.sfmirror.secret.Secrets;
import io.sfmirror.text.Lists;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Erases records on request. It needs the database alone. */
public record Erase(Config config, Target target, Secrets secrets) {
  private static final int MOST_NAMED = 10;

  /**
   * One table's line in the receipt.
   *
   * @param copies by the name of each {@link Follower} that counts them, how many go. For an undo,
   *     the rows that the next sync reads again.
   * @param stillPointing how many of its records point to an erased one, and stay
   */
  public record Result(Outcome outcome, Map<String, Long> copies, long stillPointing)
      implements Report {
    public long rows() {
      return copies.getOrDefault(Follower.ROWS, 0L);
    }
  }

  /** The erasure is recorded first. Whatever fails after that, the next sync finishes it. */
  public List<Result> erase(
      String typedObject, List<String> ids, boolean withRelated, boolean dryRun) {

    if (!dryRun) {
      // A mistyped object must not create a database.
      try (Inspector inspector = target.inspect()) {
        new SchemaTables(config, target.names(), inspector).spelling(typedObject);
      }
      target.prepare();
    }
    SchemaTables tables;
    ErasureSearch search;
    Map<Table, Result> planned = new LinkedHashMap<>();
    try (Inspector inspector = target.inspect()) {
      tables = new SchemaTables(config, target.names(), inspector);
      String object = tables.spelling(typedObject);
      RecordFinder records =
          new RecordFinder(target.names(), PrivacyConfig.of(config).key(), inspector, table -> {});
      tables.of(object).forEach(table -> checkIds(table, records, ids));
      Role role = withRelated ? Role.NAMED_WITH_RELATED : Role.NAMED;
      search =
          new ErasureSearch(
              tables,
              records,
              ids.stream().map(id -> new ErasureEntry(object, id, id, role)).toList());
      for (Table table :
          Stream.concat(tables.of(object).stream(), tables.all().stream()).distinct().toList()) {
        List<String> going = search.idsFor(table);
        long pointing = search.stillPointing(table);
        if (!going.isEmpty() || pointing > 0 || !records.warningsOf(table).isEmpty()) {
          Outcome outcome = done(table, List.copyOf(records.warningsOf(table)));
          planned.put(table, new Result(outcome, records.count(table, going), pointing));
        }
      }
    }
    if (dryRun) {
      return List.copyOf(planned.values());
    }
    ErasureLog.update(
        target,
        stored -> {
          stored.record(search.entries(), tables);
          stored.setFollowedUp(search.entries(), false);
          return true;
        });
    List<Result> results = new ArrayList<>();
    planned.forEach(
        (table, plan) ->
            results.add(search.idsFor(table).isEmpty() ? plan : removeRows(table, plan)));
    // A foreign key's error in another table's upkeep may quote these records too.
    tables.all().stream()
        .filter(
            table ->
                search.idsFor(table).isEmpty()
                    && table.checkpoint() != null
                    && !table.checkpoint().equals(Copies.withoutError(table.checkpoint())))
        .map(table -> removeRows(table, new Result(done(table, List.of()), Map.of(), 0)))
        .filter(result -> result.outcome.status() != Status.OK)
        .forEach(results::add);
    return results;
  }

  static Outcome done(Table table, List<String> warnings) {
    return new Outcome(table.object(), table.name(), Status.OK, null, warnings, null);
  }

  /**
   * Refuses the Ids of other objects, and warns of unknown ones, as a mistyped Id would otherwise
   * pass for done. A few objects have several key prefixes, so an Id that is in the table is always
   * accepted.
   */
  private static void checkIds(Table table, RecordFinder records, List<String> ids) {
    IdSet rows = records.rowsOf(table).allRows();
    List<String> withoutRow = new ArrayList<>(ids);
    withoutRow.removeAll(rows.findAll(ids));
    for (String storedId : rows.first(1)) {
      List<String> refused =
          withoutRow.stream().filter(id -> !ErasureLink.haveSamePrefix(id, storedId)).toList();
      if (!refused.isEmpty()) {
        throw Failure.usage(
            "The Ids in %s begin with %.3s, unlike %s. Nothing was erased."
                .formatted(table.name(), storedId, Lists.abridged(refused, MOST_NAMED)),
            "Erase each object's records with a command of their own.");
      }
    }
    Set<String> elsewhere = records.among(table, withoutRow);
    if (!elsewhere.isEmpty()) {
      records.warn(
          table,
          "Only the history of %s, its files or its rejects had %s."
              .formatted(table.name(), Plural.of(elsewhere.size(), "record")));
    }
    withoutRow.removeAll(elsewhere);
    if (!withoutRow.isEmpty()) {
      records.warn(
          table,
          "Not in %s, though an erasure keeps it out from then on: %s."
              .formatted(table.name(), Lists.abridged(withoutRow, MOST_NAMED)));
    }
  }

  private Result removeRows(Table table, Result plan) {
    Warnings warnings = new Warnings(secrets);
    plan.outcome.warnings().forEach(warnings::add);
    try {
      Map<String, Long> copies =
          config
              .retries()
              .run(
                  table.object(),
                  failure -> failure.isTransient() || failure.code() == Code.TABLE_LOCKED,
                  () -> Copies.removeErased(target, table, warnings::add));
      return new Result(done(table, warnings.list()), copies, plan.stillPointing);
    } catch (Failure e) {
      String error =
          "The erasure is recorded, but "
              + table.name()
              + " may still have the rows or their files, until its next sync or another erase. "
              + e.getMessage();
      Map<String, Long> none = new LinkedHashMap<>(plan.copies);
      none.replaceAll((follower, count) -> 0L);
      return new Result(
          new Outcome(
              table.object(),
              table.name(),
              e.code().postpones() ? Status.POSTPONED : Status.FAILED,
              e.code(),
              warnings.list(),
              secrets.redact(error)),
          none,
          plan.stillPointing);
    }
  }
}
