package io.sfmirror.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.TableState;
import io.sfmirror.database.Follower;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.RowsFollower;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.merge.ChangeRows;
import io.sfmirror.database.merge.ChangeSet;
import io.sfmirror.database.merge.Merge;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.history.VersionWriter.Versioning;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The history of one table: a version for each state that a row has had. A row's current version is
 * the one that has not ended. Nothing is sent to the database until the versions are first needed.
 *
 * <p>Erasures and privacy rules reach them even if history has been turned off since.
 */
final class Versions extends RowsFollower {

  /** Why a version ended, in the words that are stored. */
  enum End {
    CHANGED("changed"),
    DELETED("deleted"),
    LEFT_FILTER("left filter");

    private final String stored;

    End(String stored) {
      this.stored = stored;
    }

    public String stored() {
      return stored;
    }

    static End of(ChangeSet.Deletes deletes) {
      return deletes.reason() == ChangeSet.Reason.LEFT_FILTER ? LEFT_FILTER : DELETED;
    }
  }

  private final SqlConnection connection;
  private @Nullable VersionsTable known;
  private boolean hasLooked;
  private @Nullable Versioning versioning;
  // Of the commit that is under way.
  private @Nullable VersionWriter writer;

  private Versions(ObjectTable table) {
    super(table);
    this.connection = table.connection();
  }

  static Versions of(ObjectTable table) {
    return table.once(Versions.class, () -> new Versions(table));
  }

  @Override
  public String name() {
    return "versions";
  }

  @Override
  protected Optional<VersionsTable> stored() {
    if (known == null && !hasLooked) {
      known = VersionsTable.find(table).orElse(null);
      hasLooked = true;
    }
    return Optional.ofNullable(known).filter(VersionsTable::exists);
  }

  @Override
  public Optional<RowsTable> copyTable() {
    return stored().map(versions -> versions);
  }

  private boolean isOn() {
    return table.spec().hasCopy();
  }

  /** Says how the next commits turn their changes into versions. It has to come before them. */
  void use(Versioning rules) {
    versioning = rules;
  }

  @Override
  public void align() {
    if (isOn()) {
      versions().align();
    }
  }

  @Override
  public List<String> alignStatements(boolean anew) {
    List<String> statements = new ArrayList<>();
    if (anew) {
      VersionsTable.find(table).map(RowsTable::dropStatements).ifPresent(statements::addAll);
    }
    if (isOn()) {
      Layout before = VersionsTable.of(table).layout();
      statements.addAll(
          new VersionsDesign(table, anew ? new Layout(before.name(), List.of()) : before)
              .change()
              .statements());
    }
    return statements;
  }

  @Override
  public TableState drop(TableState state) {
    stored().ifPresent(VersionsTable::dropTables);
    known = null;
    StateRows<CoverageTracker.Row> published = CoverageTracker.TABLE.on(connection);
    if (published.exists()) {
      published.delete(StateTable.TABLE_NAME.eq(table.spec().name()));
    }
    return state.with(state.sections().without(HistoryState.class).without(Coverage.class));
  }

  @Override
  public void beforeMerge(Merge merge) {
    writer = isOn() ? writer(requireNonNull(versioning)) : null;
    if (writer == null) {
      return;
    }
    ChangeRows toNote = merge.rowsToNote();
    if (toNote == null) {
      writer.beforeMerge(merge.changes());
    } else {
      pending().note(toNote, writer);
    }
  }

  @Override
  public void afterMerge(Merge merge) {
    VersionWriter begun = writer;
    if (begun == null) {
      return;
    }
    ChangeRows noted = merge.rowsToNote();
    if (noted == null) {
      write(() -> begun.afterMerge(merge.changes()));
    } else if (noted.query().isPresent()) {
      pending().writeVersions(begun);
    }
    begun.noteMerges(merge.changes().upserts());
  }

  @Override
  public void afterLoad() {
    if (isOn()) {
      write(writer(requireNonNull(versioning))::forAllRows);
    }
  }

  @Override
  public List<String> aroundMerge(Merge merge, List<String> ofMerge) {
    if (!isOn()) {
      return ofMerge;
    }
    List<String> statements = new ArrayList<>();
    VersionsTable aligned = VersionsTable.of(table);
    aligned.assumeAligned();
    VersionWriter listing =
        new VersionWriter(table, aligned, requireNonNull(versioning), statements::addAll);
    ChangeRows toNote = merge.rowsToNote();
    if (toNote == null) {
      listing.beforeMerge(merge.changes());
      statements.addAll(ofMerge);
      listing.afterMerge(merge.changes());
    } else {
      statements.add(pending().addStatement(toNote));
      statements.addAll(ofMerge);
      listing.forPendingRows(pending());
    }
    return statements;
  }

  private PendingVersions pending() {
    return new PendingVersions(table);
  }

  VersionsTable versions() {
    if (known == null) {
      known = VersionsTable.of(table);
    }
    return known;
  }

  /** Unlike {@link #isEmpty}, it may be asked before their table exists. */
  boolean hasAny() {
    return stored().isPresent() && !isEmpty();
  }

  Instant firstWrite() {
    return versions().firstWrite();
  }

  /** Null if no version has ended. */
  @Nullable Instant lastEnd() {
    return versions().latest(VersionsTable.VALID_TO);
  }

  /** When a version last began or ended. There must be one. */
  Instant lastChange() {
    Instant lastStart = requireNonNull(versions().latest(VersionsTable.VALID_FROM));
    return Collections.max(List.of(lastStart, requireNonNullElse(lastEnd(), lastStart)));
  }

  boolean isEmpty() {
    return versions().isEmpty();
  }

  /** For after {@link #align}. */
  private VersionWriter writer(Versioning rules) {
    return new VersionWriter(table, versions(), rules, /* listing= */ null);
  }

  /** Gives every live row a current version that equals it. It comes after {@link #align}. */
  void catchUp() {
    versions().indexIfMissing();
    if (!table.isEmpty()) {
      connection.atomically(this::afterLoad);
    }
  }

  /** Without statistics of a table that has just been filled, PostgreSQL may join it row by row. */
  private void write(Runnable writing) {
    boolean wasEmpty = isEmpty();
    writing.run();
    if (wasEmpty && !isEmpty()) {
      Part main = versions().layout().main();
      connection.execute(
          new Ddl(connection.sql())
              .analyze(
                  main,
                  Stream.of(Column.VERSION_ID, Column.ID, VersionsTable.VALID_TO)
                      .map(main::get)
                      .toList()));
    }
  }

  /** The live rows that have no current version, or differ from it. */
  IdSet differingRows() {
    if (stored().isEmpty()) {
      return table.liveRows();
    }
    VersionJoin join = new VersionJoin(table, versions(), null);
    Field<Object> id = join.inRow(Column.ID);
    Select<Record1<Object>> union =
        DSL.select(id)
            .from(join.rows(List.of()))
            .where(
                join.isLive(),
                DSL.notExists(
                    DSL.select(DSL.inline(1))
                        .from(join.mainOfVersions())
                        .where(join.isCurrentVersionOf(id))));
    for (List<Column> columns : join.groups(join.copiedColumns())) {
      union =
          union.union(
              DSL.select(id)
                  .from(join.forComparing(columns))
                  .where(join.isLive(), join.differsInAny(columns)));
    }
    return IdSet.ofQuery(connection, union, table.layout().main().id());
  }

  /** The Ids that have a current version and no live row. */
  IdSet withoutRow() {
    return stored().isPresent()
        ? versions().rowsWithCurrentVersion().notIn(table.liveRows())
        : IdSet.none(connection);
  }

  void end(List<String> ids, End reason, Instant time) {
    writer(new Versioning(time, () -> time, List.of(), List.of()))
        .end(withoutRow().among(ids), reason);
  }

  /** Removes the versions that ended before the time. */
  void prune(Instant before, List<Follower> followers) {
    IdSet old = endedBefore(before);
    List<Runnable> afterwards =
        followers.stream().map(follower -> follower.beforePruning(old)).toList();
    versions().remove(old);
    afterwards.forEach(Runnable::run);
  }

  IdSet endedBefore(Instant time) {
    String validTo = versions().layout().main().get(VersionsTable.VALID_TO).name();
    return versions()
        .allRows()
        .where(row -> Sql.column(row, validTo).lt(connection.sql().timestamp(time)));
  }

  /**
   * Gives the versions that an earlier release let begin or end after this time the times at which
   * they were seen.
   */
  void moveBackTo(Instant now) {
    stored().ifPresent(versions -> new FutureVersions(versions, now).moveBack());
  }
}
