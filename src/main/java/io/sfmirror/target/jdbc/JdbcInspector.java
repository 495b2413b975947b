package io.sfmirror.target.jdbc;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.EventStatus;
import io.sfmirror.report.FileCounts;
import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.Inspector;
import io.sfmirror.target.Inspector.Checkpoints;
import io.sfmirror.target.Inspector.PastRun;
import io.sfmirror.target.PublishedField;
import io.sfmirror.target.ReadOnlyTable;
import io.sfmirror.target.Stage;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.merge.Merger;
import io.sfmirror.target.jdbc.merge.VersionWriter;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.CatalogSnapshot;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.DescribesTable;
import io.sfmirror.target.jdbc.state.ErasureLog;
import io.sfmirror.target.jdbc.state.ErasuresTable;
import io.sfmirror.target.jdbc.state.EventsTable;
import io.sfmirror.target.jdbc.state.FieldsTables;
import io.sfmirror.target.jdbc.state.FilesTables;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Looks at the database through one connection. */
public class JdbcInspector implements Inspector {
  private final ConnectionPool pool;
  protected final SqlConnection connection;
  protected Catalog catalog;

  protected JdbcInspector(ConnectionPool pool, SqlConnection connection) {
    this.pool = pool;
    this.connection = connection;
    this.catalog = new Catalog(connection);
  }

  @Override
  public Checkpoints checkpoints() {
    return new CheckpointTable(connection).readAll(CatalogSnapshot.read(connection, List.of()));
  }

  @Override
  public Map<String, StoredDescribe> describes(List<String> tables) {
    return new DescribesTable(connection).find(tables);
  }

  @Override
  public void readCatalog(List<TableSpec> tables) {
    try {
      Stream<String> versions =
          tables.stream()
              .filter(TableSpec::keepsVersions)
              .map(table -> connection.sql().names().versionsOf(table.name()));
      catalog =
          CatalogSnapshot.read(
              connection, Stream.concat(tables.stream().map(TableSpec::name), versions).toList());
    } catch (DatabaseFailure e) {
      // One table may be to blame, and must not stop the others.
      LoggerFactory.getLogger(JdbcInspector.class).debug("The catalog is read table by table", e);
    }
  }

  @Override
  public ReadOnlyTable table(TableSpec table) {
    FailureCauses.addTo(connection, pool, table.name());
    return new ObjectTable(connection, table, catalog);
  }

  @Override
  public Set<String> restoredAmong(Map<TableSpec, LastWrites> tables) {
    List<ExpectedWrite> expected = new ArrayList<>();
    tables.forEach(
        (spec, writes) -> {
          if (writes.ofTable() != null) {
            expected.add(
                new ExpectedWrite(
                    spec.name(),
                    new ObjectTable(connection, spec, catalog).layout(),
                    writes.ofTable()));
          }
          if (writes.ofVersions() != null && spec.keepsVersions()) {
            TableSpec versions =
                TableSpec.withoutFields(
                    spec.object(),
                    connection.sql().names().versionsOf(spec.name()),
                    spec.columns());
            expected.add(
                new ExpectedWrite(
                    spec.name(),
                    new ObjectTable(connection, versions, catalog).layout(),
                    writes.ofVersions()));
          }
        });
    return ExpectedWrite.missingAmong(expected, connection).stream()
        .map(ExpectedWrite::table)
        .collect(toSet());
  }

  @Override
  public @Nullable PastRun lastRun(String table) {
    return new RunsTable(connection).last(table);
  }

  @Override
  public Map<String, Long> rejectCounts() {
    return RejectsTable.counts(connection, catalog);
  }

  @Override
  public Map<String, FileCounts> fileCounts() {
    return FilesTables.counts(connection, catalog);
  }

  @Override
  public Map<String, EventStatus> eventStatuses() {
    return new EventsTable(connection).readAll();
  }

  @Override
  public List<PublishedField> publishedFields(List<String> tables) {
    return new FieldsTables(connection).read(tables);
  }

  @Override
  public Map<String, String> publishedTables() {
    return new FieldsTables(connection).objectsByTable();
  }

  @Override
  public List<ErasureEntry> erasureEntriesOf(List<String> ids) {
    return catalog.exists(ErasureLog.NAME) ? new ErasureLog(connection).ofRecords(ids) : List.of();
  }

  @Override
  public boolean hasUnfinishedErasures() {
    ErasureLog log = new ErasureLog(connection);
    return catalog.exists(ErasuresTable.NAME)
        && (!log.unfinishedTables().isEmpty()
            || (catalog.exists(ErasureLog.NAME) && !log.requestsToFollowUp().isEmpty()));
  }

  @Override
  public String schema() {
    return connection.sql().schema();
  }

  @Override
  public String lastSyncQuery(String table) {
    return new RunsTable(connection).lastSuccessQuery(table);
  }

  @Override
  public Map<String, String> objectsRunSince(Instant since) {
    return new RunsTable(connection).objectsSince(since);
  }

  @Override
  public List<String> schemaStatements() {
    return new Catalog(connection).hasSchema()
        ? List.of()
        : connection
            .sql()
            .render(Template.CREATE_SCHEMA, Map.of("schema", connection.sql().quotedSchema()));
  }

  @Override
  public List<String> commitStatements(
      ReadOnlyTable view, Stage.Use use, Function<Stage, ChangeSet> changes) {
    ObjectTable table = (ObjectTable) view;
    JdbcStage stage = JdbcStage.pretending(table, use);
    ChangeSet changeSet = changes.apply(stage);
    return Stream.concat(
            stage.createStatements().stream(), mergeStatements(table, changeSet).stream())
        .toList();
  }

  /** What a commit sends to the table and its versions, if every step has rows. */
  protected List<String> mergeStatements(ObjectTable table, ChangeSet changeSet) {
    List<String> commit = new ArrayList<>();
    Optional<VersionWriter> history =
        Optional.ofNullable(changeSet.versioning())
            .map(versioning -> VersionWriter.pretending(table, versioning, commit::addAll));
    history.ifPresent(writer -> writer.beforeMerge(changeSet));
    commit.addAll(new Merger(table, changeSet).statements());
    history.ifPresent(writer -> writer.afterMerge(changeSet));
    return commit;
  }

  @Override
  public void close() {
    connection.close();
  }
}
