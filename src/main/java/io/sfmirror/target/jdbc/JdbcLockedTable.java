package io.sfmirror.target.jdbc;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.checkpoint.FileMarks;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Config;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.Counts;
import io.sfmirror.rows.RowSink;
import io.sfmirror.target.AbsentList;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.Scrubber;
import io.sfmirror.target.Stage;
import io.sfmirror.target.Versioning;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.load.DirectLoad;
import io.sfmirror.target.jdbc.load.RowPipeline;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.merge.JdbcVersions;
import io.sfmirror.target.jdbc.merge.Merger;
import io.sfmirror.target.jdbc.merge.VersionWriter;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnIndexes;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.ConnectionPool;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.FieldsTables;
import io.sfmirror.target.jdbc.state.FilesTables;
import io.sfmirror.target.jdbc.state.Locks;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import io.sfmirror.text.Hashes;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table under its lock. Rows, checkpoint and the entry in the run history are committed in one
 * transaction, so readers see all of a run or none of it.
 */
final class JdbcLockedTable extends ObjectTable implements LockedTable {
  private static final Logger LOG = LoggerFactory.getLogger(JdbcLockedTable.class);

  private final ConnectionPool pool;
  private final Locks locks;
  private final CheckpointTable checkpoints;
  private final Config config;
  private final Consumer<String> warnings;
  private final RejectsTable rejects;
  private final ErasedRecords erased;
  private final JdbcVersions versions;
  private boolean hasFilesTables;

  JdbcLockedTable(
      ConnectionPool pool,
      SqlConnection connection,
      Locks locks,
      TableSpec spec,
      Config config,
      Consumer<String> warnings) {
    super(connection, spec, new Catalog(connection));
    this.pool = pool;
    this.locks = locks;
    this.checkpoints = new CheckpointTable(connection);
    this.config = config;
    this.warnings = warnings;
    this.rejects = new RejectsTable(connection, spec.name());
    this.erased = new ErasedRecords(this, rejects);
    this.versions = new JdbcVersions(this);
  }

  @Override
  public @Nullable Checkpoint checkpoint() {
    return checkpoints.findAll(List.of(spec().name())).get(spec().name());
  }

  @Override
  public void save(Checkpoint checkpoint) {
    checkpoints.save(spec().name(), checkpoint);
  }

  @Override
  public boolean retype(FieldDescription field) {
    Column column = column(field);
    if (!column.type().kind().isText()) {
      // An earlier run did it, and died before it could note that.
      return true;
    }
    ColumnType wanted = connection.sql().properties().widest(field.kind());
    boolean safe = layout().partOf(column.name()).convertsExactly(connection, column, wanted);
    if (safe) {
      apply(retyping(field));
      alignVersions();
    }
    return safe;
  }

  @Override
  public void drop() {
    rejects.forgetEarlier();
    JdbcAbsentList.dropAllOf(spec().name(), connection);
    if (exists()) {
      dropTables();
    }
  }

  @Override
  public AbsentList absentList() {
    return new JdbcAbsentList(this);
  }

  @Override
  public void publishFields() {
    new FieldsTables(connection).publish(this);
  }

  @Override
  public long removeErased() {
    dropWorkTables();
    Checkpoint stored = checkpoint();
    if (stored != null && stored.upkeep().failure() != null) {
      save(stored.with(stored.upkeep().withoutError()));
    }
    return connection.transaction(this::removeErasedRecords);
  }

  /**
   * Their versions go too, and their files are queued to be removed. Returns how many rows went.
   */
  private long removeErasedRecords() {
    boolean areNew = erased.areNew();
    long rows = erased.remove();
    // Looking for versions and files every time would cost the tables that have none.
    boolean mayHaveCopies = areNew || rows > 0;
    if (mayHaveCopies || (spec().keepsVersions() && !erased.ids().isEmpty())) {
      versions.stored().ifPresent(stored -> stored.remove(stored.ofRows(erased.asIdSet())));
    }
    if (mayHaveCopies) {
      Checkpoint stored = checkpoint();
      FileMarks files = stored == null ? null : stored.tableState().files();
      if (files != null) {
        files
            .fields()
            .forEach(field -> new JdbcFileQueue(this, versions, field).enqueue(erased.asIdSet()));
      }
    }
    return rows;
  }

  @Override
  public JdbcVersions versions() {
    return versions;
  }

  /** It cannot be part of a transaction, as DDL commits on MySQL. */
  private void alignVersions() {
    if (spec().keepsVersions()) {
      versions.align();
    }
  }

  @Override
  public JdbcFileQueue files(String field) {
    if (!hasFilesTables) {
      FilesTables.createIfMissing(connection);
      hasFilesTables = true;
    }
    return new JdbcFileQueue(this, versions, field);
  }

  @Override
  public Scrubber scrubber() {
    return new JdbcScrubber(this, rejects);
  }

  /** For when they hold values that have to go. Throws if one cannot be dropped. */
  void dropWorkTables() {
    OwnedTables owned = new OwnedTables(connection);
    if (!owned.drop(
        owned.tablesOf(spec().name(), OwnedTables.Role.WORK), owned::looksLikeWorkTable)) {
      throw new Failure(
          Failure.Code.TABLE_LOCKED,
          "Another session holds a work table of "
              + spec().name()
              + ", which may have personal data.",
          "Run again once that session has ended.");
    }
  }

  @Override
  public Stage openStage(Stage.Use use) {
    // Two configs in one schema may share a work prefix and run at the same time. The second then
    // takes another name.
    String name =
        locks.tryLock(spec().workName())
            ? spec().workName()
            : connection.sql().names().derived(spec().workName(), Hashes.hex(spec().name()));
    Stage stage = JdbcStage.open(this, name, use, rejects, erased, warnings);
    if (use != Stage.Use.UPKEEP) {
      new OwnedTables(connection).runDeferred(spec().name());
    }
    if (use == Stage.Use.SYNC || use == Stage.Use.SYNC_AND_KEEP) {
      new OwnIndexes(this).buildIfOwed(warnings);
    }
    return stage;
  }

  @Override
  public Completion commit(ChangeSet changes, Function<Applied, Completion> completion) {
    return commitWith(changes, applied -> store(completion.apply(applied)));
  }

  @Override
  public Applied commitBetweenRuns(ChangeSet changes, Function<Applied, Checkpoint> checkpoint) {
    return commitWith(
        changes,
        applied -> {
          save(checkpoint.apply(applied));
          return applied;
        });
  }

  /** {@code lastStep} is part of the transaction, and gives the result. */
  private <T> T commitWith(ChangeSet changes, Function<Applied, T> lastStep) {
    // Checking a work table may change it, and a rollback must not undo that.
    changes.upserts().checkedIds();
    if (changes.columnUpdates() != null) {
      changes.columnUpdates().checkedIds();
    }
    // Staging may have widened a column.
    alignVersions();
    // If someone's lock is in the way, only the commit is tried again. The rows stay staged.
    Predicate<Failure> blocked =
        failure ->
            failure instanceof DatabaseFailure refusal
                && refusal.kind() == DatabaseFailure.Kind.CONFLICT;
    try {
      return config.retries().run(spec().object(), blocked, () -> commitOnce(changes, lastStep));
    } catch (DatabaseFailure e) {
      throw blocked.test(e) ? e.markRetried() : e;
    }
  }

  private <T> T commitOnce(ChangeSet changes, Function<Applied, T> lastStep) {
    try {
      return merge(new Merger(this, changes), changes, lastStep);
    } catch (DatabaseFailure e) {
      if (e.kind() != DatabaseFailure.Kind.FOREIGN_KEY) {
        throw e;
      }
      // DuckDB's merge of few rows sets the key, which a foreign key to the row forbids. Looking
      // for such keys beforehand would scan its whole catalog.
      return merge(new Merger(this, changes).withoutFewRowsForm(), changes, lastStep);
    }
  }

  private <T> T merge(Merger merger, ChangeSet changes, Function<Applied, T> lastStep) {
    List<JdbcFileQueue> queues = spec().files().stream().map(file -> files(file.name())).toList();
    Optional<VersionWriter> history =
        Optional.ofNullable(changes.versioning()).map(versions::writer);
    FieldDescription filter = spec().changeFields().filter();
    return connection.transaction(
        () -> {
          Watermark highestRead =
              filter == null ? null : ((WorkTable) changes.upserts()).max(filter);
          Instant start = Instant.now();
          history.ifPresent(writer -> writer.beforeMerge(changes));
          queues.forEach(queue -> queue.beforeMerge(changes));
          Counts merged = merger.apply();
          history.ifPresent(writer -> versions.write(() -> writer.afterMerge(changes)));
          queues.forEach(queue -> queue.afterMerge(changes, start));
          Counts counts = merged.plus(new Counts(0, 0, 0, removeErasedRecords(), 0));
          if (changes.retriedRejects()) {
            rejects.forgetEarlier();
            erased.noteRestored();
          }
          return lastStep.apply(
              applied(counts, merger.skippedAsOlder(), merger.notReturned(), highestRead));
        });
  }

  @Override
  public Completion load(
      Checkpoint start,
      @Nullable Versioning versioning,
      Consumer<RowSink> rows,
      LongConsumer committed,
      Function<Applied, Completion> completion) {
    Loading from = requireNonNull(start.loading());
    save(start);
    OwnIndexes indexes = new OwnIndexes(this);
    try (DirectLoad load =
        new DirectLoad(
            this,
            (cursor, written) -> save(start.loading(start.orgId(), from.advanced(cursor, written))),
            committed)) {
      if (from.rows() == 0) {
        indexes.drop();
        // Two connections can block each other, on an Id that comes twice or through a trigger. The
        // load then fails, and resumes on one.
        load.allowSecondConnection(this::secondConnection);
      }
      long delivered = connection.transaction(() -> writeAll(rows, load, from));
      indexes.buildIfOwed(warnings);
      // The rows that were written have been counted with their commits.
      Counts unwritten = new Counts(delivered - load.written(), 0, 0, 0, 0);
      alignVersions();
      return connection.transaction(
          () -> {
            if (versioning != null) {
              versions.write(versions.writer(versioning)::forAllRows);
            }
            return store(
                completion.apply(applied(unwritten, 0, 0, maxOf(spec().changeFields().filter()))));
          });
    }
  }

  /** Returns how many rows were delivered, rejects included. */
  private long writeAll(Consumer<RowSink> rows, DirectLoad load, Loading from) {
    long delivered =
        new RowPipeline(this, rejects, erased::ids, warnings)
            .run(rows, spec().fields(), load, spec().deletes().flagsRows(), 0);
    // A resumed load has not read the rows that its first attempt rejected. Its catch-up does.
    if (from.cursor().isEmpty()) {
      rejects.forgetEarlier();
    }
    load.finish();
    return delivered;
  }

  /** Empty if the server gives none, as when the user's connections are limited. */
  private Optional<SqlConnection> secondConnection() {
    try {
      SqlConnection second = pool.connection();
      FailureCauses.addTo(second, pool, spec().name());
      return Optional.of(second);
    } catch (DatabaseFailure e) {
      LOG.debug("{}: the load goes on with one connection", spec().object(), e);
      return Optional.empty();
    }
  }

  private @Nullable Watermark maxOf(@Nullable FieldDescription field) {
    return field == null ? null : max(field);
  }

  private Applied applied(
      Counts counts, long skippedAsOlder, long notReturned, @Nullable Watermark highestRead) {
    Watermark tableMax = maxOf(spec().changeFields().watermark());
    return new Applied(
        counts.withRejected(rejects.all().count()),
        skippedAsOlder,
        notReturned,
        highestRead,
        tableMax);
  }

  private Completion store(Completion completed) {
    save(completed.checkpoint());
    new RunsTable(connection).record(List.of(completed.run()), config.keepRuns());
    return completed;
  }

  @Override
  public void close() {
    locks.close();
  }
}
