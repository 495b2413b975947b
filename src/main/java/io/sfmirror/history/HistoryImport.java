package io.sfmirror.history;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.config.NamePattern;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Cells;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.Shard;
import io.sfmirror.objects.Treatment;
import io.sfmirror.preflight.Preflight;
import io.sfmirror.preflight.Workload;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.rows.RowSink;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.sync.SchemaAligner;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The command import-history: copies another tool's versions in front of sfmirror's own.
 *
 * <p>Of each record it takes only what lies before its earliest stored version. So it never changes
 * a version, and a second import finds nothing left to take.
 */
public final class HistoryImport {
  /**
   * What an import did.
   *
   * @param read the rows of the other table
   * @param leftOut its records that are erased, or that Salesforce has and the config leaves out
   * @param completeFrom the time from which history is now complete
   */
  public record Result(
      Outcome outcome, long read, long imported, long leftOut, @Nullable Instant completeFrom)
      implements Report {}

  private final LockedObject locked;
  private final ReplicatedObject object;
  private final LockedTable table;
  private final Checkpoint checkpoint;
  private final Coverage coverage;
  private final VersionsTable versions;
  private long read;
  private long leftOut;

  public static List<Result> run(ObjectRunner runner, String object, String from) {
    ObjectFilter filter = new ObjectFilter(List.of(new NamePattern(object)), Shard.ALL);
    Workload workload =
        runner.preflight().run(new Preflight.Request(filter, Preflight.Tables.CREATE_MISSING));
    runner.target().prepare();
    Function<Outcome, Result> untouched = outcome -> new Result(outcome, 0, 0, 0, null);
    Function<Attempt, Result> work =
        attempt -> {
          try (LockedObject locked = attempt.lock()) {
            HistoryImport ready = new HistoryImport(locked);
            // The rows stream in on a second connection, while the locked one writes.
            return attempt
                .target()
                .withConnection(
                    reader -> ready.copy(new OtherHistory(reader, from, locked.table())));
          }
        };
    return runner.runAll(
        workload,
        found -> runner.run(workload, found, work, (report, outcome) -> untouched.apply(outcome)),
        untouched);
  }

  /** Throws unless the versions have the columns and the protection that the config asks for. */
  private HistoryImport(LockedObject locked) {
    this.locked = locked;
    this.object = locked.object();
    this.table = locked.table();
    Checkpoint stored = locked.stored();
    if (!History.isOn(object)
        || stored == null
        || !HistoryState.of(stored).isCaughtUp()
        || Coverage.of(stored).isEmpty()
        || VersionsTable.find(table).isEmpty()) {
      throw Failure.usage(
          "sfmirror keeps no history of " + object.name() + " yet.",
          "Set 'history: true' for it, and run sync first.");
    }
    SchemaAligner aligner = new SchemaAligner(locked.attempt());
    if (!aligner.pendingChanges(stored).isEmpty()
        || !aligner.isAligned(table, stored, /* allRows= */ false)) {
      throw Failure.usage(
          "The fields or the privacy rules of "
              + object.name()
              + " have changed since its last sync.",
          "Run sync first, and settle any change that it holds.");
    }
    this.checkpoint = stored;
    this.coverage = Coverage.of(stored).orElseThrow();
    table.alignFollowers();
    this.versions = Versions.of(table).versions();
  }

  private Result copy(OtherHistory source) {
    try (StagedVersions staged = new StagedVersions(table, versions, source.fields())) {
      Protecting protecting = new Protecting(source.fields(), staged);
      source.forEachBatch(records -> stage(records, source, protecting));
      // Where there are no transactions, each step is safe without the ones after it.
      Coverage withUnknownNulls = coverage.withNullsUnknownUpTo(staged.lastEnd());
      table.save(checkpoint.with(withUnknownNulls));
      staged.commit();
      Coverage extended =
          source.completeFrom().map(withUnknownNulls::reachingBackTo).orElse(withUnknownNulls);
      Checkpoint published = History.tracker(locked).publish(checkpoint.with(extended));
      table.save(published);
      source.warn(locked::warn);
      return new Result(
          locked.attempt().report().completed(null),
          read,
          staged.count(),
          leftOut,
          Coverage.of(published).orElseThrow().published());
    }
  }

  private void stage(
      Map<String, List<OtherHistory.Row>> records, OtherHistory source, Protecting protecting) {
    Map<String, Instant> firstStored = firstVersionsOf(records.keySet());
    List<String> withoutVersion =
        records.keySet().stream().filter(id -> !firstStored.containsKey(id)).toList();
    String keyPrefix = object.table().keyPrefix();
    for (String id : withoutVersion) {
      if (keyPrefix != null && !id.startsWith(keyPrefix)) {
        throw source.refusal(
            "the Ids of %s begin with %s, unlike %s".formatted(object.name(), keyPrefix, id));
      }
    }
    Set<String> notReplicated = stillInSalesforce(withoutVersion, records);
    Duration keep = requireNonNull(HistorySettings.of(object.settings())).keep();
    Instant oldest = keep == null ? Instant.MIN : locked.source().runStart().minus(keep);
    records.forEach(
        (id, rows) -> {
          read += rows.size();
          boolean nothingLeftOut = !notReplicated.contains(id);
          if (nothingLeftOut) {
            for (ImportedVersion version :
                ImportedVersion.of(
                    rows,
                    firstStored.getOrDefault(id, coverage.began()),
                    firstStored.containsKey(id))) {
              nothingLeftOut &= version.to().isBefore(oldest) || protecting.stage(version);
            }
          }
          leftOut += nothingLeftOut ? 0 : 1;
        });
  }

  /** By Id, when the earliest stored version of each of these records began. */
  private Map<String, Instant> firstVersionsOf(Set<String> ids) {
    Sql sql = table.connection().sql();
    Part main = versions.layout().main();
    Field<String> id = Sql.textColumn(main.get(Column.ID).name());
    Field<String> first =
        sql.asText(DSL.min(Sql.column(main.get(VersionsTable.VALID_FROM).name())));
    Map<String, Instant> found = new HashMap<>();
    table
        .connection()
        .fetch(DSL.select(id, first).from(sql.table(main.name())).where(id.in(ids)).groupBy(id))
        .forEach(
            row -> found.put(row.value1(), requireNonNull(StoredValues.instant(row.value2()))));
    return found;
  }

  /**
   * A record without a version was deleted before history began, unless it is outside {@code where}
   * or could not be stored. Only Salesforce can tell, so it is asked about those that the other
   * tool has not seen deleted.
   */
  private Set<String> stillInSalesforce(
      List<String> ids, Map<String, List<OtherHistory.Row>> records) {
    List<String> unclear =
        ids.stream()
            .filter(
                id -> {
                  OtherHistory.Row last =
                      Collections.max(
                          requireNonNull(records.get(id)),
                          Comparator.comparing(OtherHistory.Row::from));
                  return last.to() == null && !last.isDeleted();
                })
            .toList();
    return unclear.isEmpty()
        ? Set.of()
        : Set.copyOf(locked.source().findIfAllowed(object.live(object.allIds()), unclear));
  }

  /**
   * Takes versions through the gate that applies the privacy rules and the erasures to Salesforce's
   * rows.
   */
  private final class Protecting {
    private final List<String> fieldNames;
    private final StagedVersions staged;
    private final RowSink gate;
    private final List<@Nullable String[]> passed = new ArrayList<>();

    Protecting(List<FieldDescription> fields, StagedVersions staged) {
      this.fieldNames = fields.stream().map(FieldDescription::name).toList();
      this.staged = staged;
      // With onlyCompares, an old version that points to an erased record erases no present row.
      this.gate = table.gate().open(fields, passed::add, /* onlyCompares= */ true).sink();
    }

    /** False if an erasure keeps it out. */
    boolean stage(ImportedVersion version) {
      passed.clear();
      gate.row(withoutUndecidedValues(version.values().toArray(String[]::new)));
      passed.forEach(values -> staged.add(version, values));
      return !passed.isEmpty();
    }

    /**
     * A version from before IsPersonAccount was replicated may be a person's, so it loses what is
     * protected in those.
     */
    private @Nullable String[] withoutUndecidedValues(@Nullable String[] values) {
      for (Protection.Entry entry : object.protection().entries().values()) {
        Cells.Condition condition = entry.cells().condition();
        int at = fieldNames.indexOf(entry.cells().field());
        int conditionAt = condition == null ? -1 : fieldNames.indexOf(condition.field());
        if (entry.onArrival() != Treatment.NONE
            && at >= 0
            && conditionAt >= 0
            && values[conditionAt] == null) {
          values[at] = null;
        }
      }
      return values;
    }
  }
}
