package io.sfmirror.target.jdbc.trino;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Config;
import io.sfmirror.config.TrinoConfig;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.rows.RowSink;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable.Applied;
import io.sfmirror.target.LockedTable.Completion;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Versioning;
import io.sfmirror.target.jdbc.JdbcLockedTable;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.load.Loader;
import io.sfmirror.target.jdbc.load.StagingArea;
import io.sfmirror.target.jdbc.merge.MergeCounts;
import io.sfmirror.target.jdbc.merge.SingleMerge;
import io.sfmirror.target.jdbc.merge.VersionWriter;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.Ddl;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.schema.VersionsTable;
import io.sfmirror.target.jdbc.sql.Sql;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.PendingVersionsTable;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg table under its lease. A commit is one MERGE, so readers see all of its rows or none.
 * Its checkpoint comes last. A run that dies in between is repeated, and finds its rows equal.
 */
final class TrinoTable extends JdbcLockedTable {
  private final LeasedConnection leased;
  private final Optional<StagingArea> staging;

  private TrinoTable(
      LeasedConnection leased,
      TableSpec spec,
      Config config,
      TrinoConfig trino,
      Consumer<String> warnings) {
    super(leased.connection(), spec, config, warnings);
    this.leased = leased;
    this.staging = StagingArea.of(trino, connection.sql().quotedTable(spec.name()));
  }

  /** Closes the connection if it fails. */
  static TrinoTable open(
      LeasedConnection leased,
      TableSpec spec,
      Config config,
      TrinoConfig trino,
      Consumer<String> warnings) {
    try {
      if (leased.lease().needsCleanUp()) {
        finishAlteringColumns(leased.connection(), spec);
        leased.lease().setNeedsCleanUp(false);
      }
      return new TrinoTable(leased, spec, config, trino, warnings);
    } catch (RuntimeException e) {
      leased.close();
      throw e;
    }
  }

  /** A change of type takes several statements, and the last holder may have died among them. */
  private static void finishAlteringColumns(SqlConnection connection, TableSpec spec) {
    ObjectTable table = new ObjectTable(connection, spec, new Catalog(connection));
    VersionsTable.withVersions(table)
        .flatMap(rows -> rows.layout().parts().stream())
        .forEach(part -> connection.execute(new Ddl(connection.sql()).finishAlteringColumns(part)));
  }

  /**
   * The work table's name is new each time, so it needs no lease, and no other run's statement can
   * touch it.
   */
  @Override
  public Stage openStage(Stage.Use use) {
    Stage stage =
        openStage(
            connection.sql().names().derived(spec().workName(), Hashes.random()),
            use,
            () -> Loader.of(connection.sql().dialect(), staging));
    deleteUnusedStagedFiles();
    return stage;
  }

  private void deleteUnusedStagedFiles() {
    staging.ifPresent(
        area ->
            area.deleteUnused(
                () -> new OwnedTables(connection).tablesOf(spec().name(), OwnedTables.Role.WORK)));
  }

  @Override
  protected <T> T commitOnce(ChangeSet changes, Function<Applied, T> lastStep) {
    Optional<VersionWriter> history =
        Optional.ofNullable(changes.versioning()).map(versions()::writer);
    PendingVersionsTable pending = new PendingVersionsTable(connection, spec().name());
    // The versions that a killed run left pending come first, as this merge may change their rows.
    history
        .filter(writer -> !pending.ids().first(1).isEmpty())
        .ifPresent(writer -> writeVersions(writer, pending));

    SingleMerge merge = new SingleMerge(this, changes);
    Watermark highestRead = highestRead(changes);
    MergeCounts merged = merge.count();
    boolean needsVersions = history.isPresent() && !merge.isEmpty();
    // Rows that need versions or files are noted before the merge. Afterwards, nothing shows which
    // rows it changed.
    if (needsVersions) {
      connection.execute(pending.addStatement(merge.pendingVersions()));
    }
    if (merged.counts().hasChanges()) {
      fileQueues().forEach(queue -> queue.enqueue(merge.changingIds()));
      boolean onlyInserts = merged.counts().updated() + merged.counts().deleted() == 0;
      connection.execute(
          onlyInserts && isEmpty() ? merge.statementsForEmptyTable() : merge.statements());
    }
    if (needsVersions) {
      writeVersions(history.get(), pending);
    }
    return lastStep.apply(afterMerge(changes, merged, highestRead));
  }

  private static void writeVersions(VersionWriter writer, PendingVersionsTable pending) {
    writer.forPendingRows(pending);
    pending.clear();
  }

  @Override
  public Completion load(
      Checkpoint start,
      @Nullable Versioning versioning,
      Consumer<RowSink> rows,
      LongConsumer committed,
      Function<Applied, Completion> completion) {
    throw new IllegalStateException("Trino has no direct load");
  }

  @Override
  public void removeDuplicates() {
    VersionsTable.withVersions(this).forEach(this::removeDuplicatesFrom);
  }

  private void removeDuplicatesFrom(ObjectTable rows) {
    Sql sql = connection.sql();
    Part main = rows.layout().main();
    connection.execute(
        sql.render(
            Template.REMOVE_DUPLICATES,
            Map.of(
                "table", sql.quotedTable(main.name()),
                "id", sql.quote(main.id()),
                "ids", sql.text(rows.withRepeatedKey(main.id())),
                "syncedAt", sql.quote(main.get(Column.SYNCED_AT).name()),
                "columns", main.columns().stream().map(sql::variables).toList())));
  }

  @Override
  public boolean beginHashing(String field) {
    OwnedTables owned = new OwnedTables(connection);
    boolean wasInterrupted =
        owned.tablesOf(spec().name(), OwnedTables.Role.HASHING).contains(hashingNote(field));
    if (!wasInterrupted) {
      owned.add(hashingNote(field), OwnedTables.Role.HASHING, spec().name());
    }
    return wasInterrupted;
  }

  @Override
  public void endHashing(List<String> fields) {
    OwnedTables owned = new OwnedTables(connection);
    List<String> notes = owned.tablesOf(spec().name(), OwnedTables.Role.HASHING);
    fields.stream().map(this::hashingNote).filter(notes::contains).forEach(owned::remove);
  }

  private String hashingNote(String field) {
    return "hashing " + Hashes.hex(spec().name() + "." + field);
  }

  @Override
  public void close() {
    try {
      if (connection.isUsable()) {
        deleteUnusedStagedFiles();
      }
    } catch (Failure e) {
      // Otherwise the next run might find the object idle, and leave it alone.
      leased.lease().setNeedsCleanUp(true);
      warnings.accept("Staged files stay until the next run. " + e.getMessage());
    } finally {
      leased.close();
    }
  }
}
