package io.sfmirror.target.jdbc;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Config;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.report.Counts;
import io.sfmirror.target.ChangeSet;
import io.sfmirror.target.IdList;
import io.sfmirror.target.IdSet;
import io.sfmirror.target.LockedTable;
import io.sfmirror.target.LockedTable.Applied;
import io.sfmirror.target.LockedTable.Completion;
import io.sfmirror.target.Stage;
import io.sfmirror.target.StoredProblems;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.ColumnType;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.load.Loader;
import io.sfmirror.target.jdbc.load.WorkTable;
import io.sfmirror.target.jdbc.merge.JdbcVersions;
import io.sfmirror.target.jdbc.merge.MergeCounts;
import io.sfmirror.target.jdbc.schema.Catalog;
import io.sfmirror.target.jdbc.schema.ObjectTable;
import io.sfmirror.target.jdbc.schema.OwnedTables;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import io.sfmirror.target.jdbc.sql.SqlIdSet;
import io.sfmirror.target.jdbc.state.CheckpointTable;
import io.sfmirror.target.jdbc.state.FieldsTables;
import io.sfmirror.target.jdbc.state.FilesTables;
import io.sfmirror.target.jdbc.state.ProblemList;
import io.sfmirror.target.jdbc.state.RejectsTable;
import io.sfmirror.target.jdbc.state.RunsTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table under its lock. Its subclasses say how it is locked, and how rows and checkpoint commit.
 */
public abstract class JdbcLockedTable extends ObjectTable implements LockedTable {
  private final CheckpointTable checkpoints;
  private final Config config;
  protected final Consumer<String> warnings;
  final RejectsTable rejects;
  final ErasedRecords erased;
  private final JdbcVersions versions;
  final LastWriteTracker lastWrites;
  private boolean hasFilesTables;

  protected JdbcLockedTable(
      SqlConnection connection, TableSpec spec, Config config, Consumer<String> warnings) {
    super(connection, spec, new Catalog(connection));
    this.checkpoints = new CheckpointTable(connection);
    this.config = config;
    this.warnings = warnings;
    this.rejects = new RejectsTable(connection, spec.name());
    this.erased = new ErasedRecords(this);
    this.versions = new JdbcVersions(this);
    this.lastWrites = new LastWriteTracker(this, versions);
  }

  @Override
  public @Nullable Checkpoint checkpoint() {
    Checkpoint stored = checkpoints.findAll(List.of(spec().name())).get(spec().name());
    lastWrites.setStored(stored == null ? LastWrites.NONE : stored.lastWrites());
    return stored;
  }

  @Override
  public void save(Checkpoint checkpoint) {
    checkpoints.save(spec().name(), lastWrites.addTo(checkpoint));
    lastWrites.setStored(checkpoint.lastWrites());
  }

  @Override
  public boolean wasRestored() {
    return lastWrites.tableWasRestored();
  }

  @Override
  public boolean versionsWereRestored() {
    return lastWrites.versionsWereRestored();
  }

  @Override
  public StoredProblems problems() {
    return new ProblemList(connection, spec().name());
  }

  @Override
  public boolean hasWarned(String words) {
    return new RunsTable(connection).hasWarned(spec().name(), words);
  }

  @Override
  public void saveFilesOwnerId(String id) {
    new OwnedTables(connection).saveFilesOwnerId(spec().name(), id);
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
    JdbcIdList.dropAllOf(spec().name(), OwnedTables.Role.ABSENT, connection);
    JdbcIdList.dropAllOf(spec().name(), OwnedTables.Role.WITHHELD, connection);
    if (exists()) {
      dropTables();
    }
  }

  @Override
  public IdList absentList() {
    return new JdbcIdList(this, OwnedTables.Role.ABSENT);
  }

  @Override
  public IdList withheldList() {
    return new JdbcIdList(this, OwnedTables.Role.WITHHELD);
  }

  @Override
  public void publishFields() {
    new FieldsTables(connection).publish(this);
  }

  @Override
  public Optional<IdSet> erasedIds() {
    return erased.ids();
  }

  @Override
  public List<String> pendingErasures() {
    return erased.pending();
  }

  @Override
  public void noteErased(List<String> ids) {
    erased.noteRemoved(ids);
  }

  @Override
  public void rewrite(
      List<String> erasedIds,
      Runnable changes,
      Supplier<? extends @Nullable Checkpoint> afterwards) {
    lastWrites.beforeChange(List.of(allRows().among(erasedIds)));
    connection.atomically(
        () -> {
          changes.run();
          if (erasedIds.isEmpty()) {
            lastWrites.afterChangeOfColumns();
          } else {
            lastWrites.afterChange(List.of());
          }
          Optional.ofNullable(afterwards.get()).ifPresent(this::save);
        });
    checkpoints.refreshStatistics();
    if (erasedIds.isEmpty()) {
      // Hashes wait in work tables until they are put in place.
      Followers.dropWorkTables(this);
    }
  }

  @Override
  public JdbcVersions versions() {
    return versions;
  }

  /** It cannot be part of a transaction, as DDL commits on MySQL. */
  void alignVersions() {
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

  /** {@code name} is that of the stage's main work table. */
  protected Stage openStage(String name, Stage.Use use, Supplier<Loader> loaders) {
    return JdbcStage.open(this, name, use, loaders);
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

  /** {@code lastStep} saves the checkpoint, and gives the result. */
  private <T> T commitWith(ChangeSet changes, Function<Applied, T> lastStep) {
    // Checking a work table may change it, and a rollback must not undo that.
    changes.upserts().checkedIds();
    if (changes.columnUpdates() != null) {
      changes.columnUpdates().checkedIds();
    }
    // Staging may have widened a column.
    alignVersions();
    List<SqlIdSet> deletes = new ArrayList<>(List.of(((WorkTable) changes.upserts()).deleted()));
    changes.deletes().forEach(some -> deletes.add((SqlIdSet) some.ids()));

    lastWrites.beforeChange(deletes);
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

  /** Applies the changes, and gives what {@link #afterMerge} returns to the last step. */
  protected abstract <T> T commitOnce(ChangeSet changes, Function<Applied, T> lastStep);

  protected List<JdbcFileQueue> fileQueues() {
    return spec().files().stream().map(file -> files(file.name())).toList();
  }

  /** It comes before the merge, which may take rows out of the work table. */
  protected @Nullable Watermark highestRead(ChangeSet changes) {
    FieldDescription filter = spec().changeFields().filter();
    return filter == null ? null : ((WorkTable) changes.upserts()).max(filter);
  }

  /** The rest of a commit, up to its checkpoint: the earlier rejects that were read again go. */
  protected Applied afterMerge(
      ChangeSet changes, MergeCounts merged, @Nullable Watermark highestRead) {
    Counts counts = merged.counts();
    if (counts.hasChanges()) {
      lastWrites.afterChange(
          Stream.of(changes.upserts(), changes.columnUpdates())
              .flatMap(Stream::ofNullable)
              .map(staged -> (SqlIdSet) staged.checkedIds())
              .toList());
    }
    if (changes.retriedRejects()) {
      rejects.forgetEarlier();
      erased.noteRestored();
    }
    return applied(counts, merged.skippedAsOlder(), merged.notReturned(), highestRead);
  }

  @Nullable Watermark maxOf(@Nullable FieldDescription field) {
    return field == null ? null : max(field);
  }

  Applied applied(
      Counts counts,
      List<String> skippedAsOlder,
      long notReturned,
      @Nullable Watermark highestRead) {
    Watermark tableMax = maxOf(spec().changeFields().watermark());
    return new Applied(
        counts.withRejected(rejects.all().count()),
        skippedAsOlder,
        notReturned,
        highestRead,
        tableMax);
  }

  Completion store(Completion completed) {
    save(completed.checkpoint());
    new RunsTable(connection).record(List.of(completed.run()), config.keepRuns());
    return completed;
  }
}
