package io.sfmirror.database;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.CatalogSnapshot;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.OwnedTables;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.ConnectionPool;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.CheckpointTable;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.database.state.DescribesTable;
import io.sfmirror.database.state.FieldsTables;
import io.sfmirror.database.state.PublishedField;
import io.sfmirror.database.state.RejectsTable;
import io.sfmirror.database.state.RunsTable;
import io.sfmirror.database.state.RunsTable.PastRun;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.problem.Problem.Extent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Looks at the target without locking or writing. Another run may change what it saw at any moment.
 */
public final class Inspector implements AutoCloseable {

  private final Target target;
  private final ConnectionPool pool;
  private final SqlConnection connection;
  private Catalog catalog;
  // The tables whose extents are read together, once the first is asked for.
  private final List<TableSpec> withoutExtent = new ArrayList<>();
  private final Map<String, RowsTable.Extent> extents = new HashMap<>();

  Inspector(Target target, ConnectionPool pool) {
    this.target = target;
    this.pool = pool;
    this.connection = pool.connection();
    this.catalog = new Catalog(connection);
  }

  /** For a feature that reads its own tables. */
  public Catalog catalog() {
    return catalog;
  }

  public Checkpoints checkpoints() {
    Catalog snapshot = CatalogSnapshot.read(connection, List.of());
    Checkpoints all = new CheckpointTable(connection, target.codec()).readAll(snapshot);
    if (snapshot.exists(CheckpointTable.TABLE.name())) {
      all.problems().putAll(ProblemList.readAll(target, snapshot, all));
    }
    return all;
  }

  /** By table name, the describes that were saved for these tables and can still be read. */
  public Map<String, StoredDescribe> describes(List<String> tables) {
    return new DescribesTable(connection).find(tables);
  }

  /** Reads the catalog for all of these at once, so that {@link #table} need not for each. */
  public void readCatalog(List<TableSpec> tables) {
    withoutExtent.addAll(tables);
    try {
      Stream<String> copies =
          tables.stream().flatMap(table -> Stream.ofNullable(table.copyTable()));
      catalog =
          CatalogSnapshot.read(
              connection, Stream.concat(tables.stream().map(TableSpec::name), copies).toList());
    } catch (DatabaseFailure e) {
      // One table may be to blame, and must not stop the others.
      LoggerFactory.getLogger(Inspector.class).debug("The catalog is read table by table", e);
    }
  }

  public ObjectTable table(TableSpec spec) {
    FailureCauses.addTo(connection, pool, spec.name());
    return new ObjectTable(target, spec, catalog) {
      @Override
      public Extent extent(FieldDescription field) {
        return knownExtent(spec)
            .filter(known -> field.equals(spec.changeFields().watermark()))
            .orElseGet(() -> super.extent(field));
      }

      @Override
      public boolean isEmpty() {
        return knownExtent(spec).map(Extent::isEmpty).orElseGet(super::isEmpty);
      }
    };
  }

  private Optional<RowsTable.Extent> knownExtent(TableSpec spec) {
    Stream<RowsTable> unread =
        withoutExtent.stream().map(other -> new RowsTable(connection, other, catalog));
    extents.putAll(target.database().readExtents(unread));
    withoutExtent.clear();
    return Optional.ofNullable(extents.get(spec.name()));
  }

  /**
   * The names of those of the tables in which the database itself shows work to do, whatever
   * Salesforce has: a restore to make up for, rejects, leftover work tables, indexes to build, a
   * compaction, or any work of a feature.
   */
  public Set<String> withPendingWork(Map<ObjectTable, Checkpoint> tables) {
    Map<String, Checkpoint> byName = new TreeMap<>();
    tables.forEach((table, checkpoint) -> byName.put(table.spec().name(), checkpoint));
    Set<String> pending = new HashSet<>(restoredAmong(tables));
    pending.addAll(RejectsTable.TABLE.on(connection).tablesWithRows(byName.keySet()));
    pending.addAll(new OwnedTables(connection).withPendingWork(byName.keySet()));
    byName.keySet().stream().filter(target::isDueForCompaction).forEach(pending::add);
    target.features().forEach(feature -> pending.addAll(feature.tablesWithWork(byName, catalog)));
    return pending;
  }

  /**
   * The names of those of the tables that lack sfmirror's last write to them or to their copies, as
   * after a restore.
   */
  public Set<String> restoredAmong(Map<ObjectTable, Checkpoint> tables) {
    List<ExpectedWrite> expected = new ArrayList<>();
    tables.forEach(
        (table, checkpoint) -> {
          TableSpec spec = table.spec();
          LastWrites writes = checkpoint.lastWrites();
          if (writes.ofTable() != null) {
            expected.add(new ExpectedWrite(spec.name(), table.layout(), writes.ofTable()));
          }
          if (writes.ofCopy() != null && spec.copyTable() != null) {
            TableSpec copy =
                TableSpec.withoutFields(spec.object(), spec.copyTable(), spec.columns());
            Layout layout = new RowsTable(connection, copy, catalog).layout();
            expected.add(new ExpectedWrite(spec.name(), layout, writes.ofCopy()));
          }
        });
    return ExpectedWrite.missingAmong(expected, connection).stream()
        .map(ExpectedWrite::table)
        .collect(toSet());
  }

  /** The run of this table that ended last. */
  public @Nullable PastRun lastRun(String table) {
    return new RunsTable(connection).last(table);
  }

  /** By table name, how many rejects are waiting. A table without any is left out. */
  public Map<String, Long> rejectCounts() {
    return RejectsTable.counts(catalog);
  }

  /** What sfmirror_fields says of these tables, each one's fields in their order. */
  public List<PublishedField> publishedFields(List<String> tables) {
    return new FieldsTables(connection).read(tables);
  }

  /**
   * By table name, the object of every table that sfmirror_fields knows, even if it was dropped or
   * has lost its checkpoint.
   */
  public Map<String, String> publishedTables() {
    return new FieldsTables(connection).objectsByTable();
  }

  public String schema() {
    return connection.sql().schema();
  }

  /** A query for other programs, which yields the time when the table was last synced. */
  public String lastSyncQuery(String table) {
    return new RunsTable(connection).lastSuccessQuery(table);
  }

  /** By table name, the objects that have had a run since then. */
  public Map<String, String> objectsRunSince(Instant since) {
    return new RunsTable(connection).objectsSince(since);
  }

  /** The statements that would create the schema; none if it exists. */
  public List<String> schemaStatements() {
    return StateTables.schemaStatements(connection);
  }

  /**
   * The statements that would stage and commit a change set, in order. The function builds it on a
   * stage that only pretends to have rows.
   */
  public List<String> commitStatements(
      ObjectTable table, Stage.Use use, Function<Stage, ChangeSet> changes) {
    Stage stage = Stage.pretending(table, use);
    Merge merge = target.database().merge(table, changes.apply(stage));
    List<String> commit = merge.statements();
    for (Follower follower : table.followers(null)) {
      commit = follower.aroundMerge(merge, commit);
    }
    return Stream.concat(stage.createStatements().stream(), commit.stream()).toList();
  }

  @Override
  public void close() {
    connection.close();
  }
}
