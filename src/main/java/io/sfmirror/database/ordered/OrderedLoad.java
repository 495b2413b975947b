package io.sfmirror.database.ordered;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.Checkpoint.Loading;
import io.sfmirror.database.CommitPoints;
import io.sfmirror.database.DirectLoad;
import io.sfmirror.database.LockedTable;
import io.sfmirror.database.Stage;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.RowSink;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;
import org.jooq.Condition;
import org.jooq.Record1;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * A direct load without transactions. The rows go into a work table, and each commit is one INSERT
 * of those that have come since the last. The next ones are staged while it runs.
 *
 * <p>The rows and the cursor cannot commit together, and an INSERT may even outlive a run that is
 * killed. So the checkpoint is written first, and has the cursors before and after the INSERT. A
 * later run tells by the table's number of rows which of the two holds. By then any such INSERT has
 * ended, as taking over the lease waits for that.
 */
final class OrderedLoad implements DirectLoad {
  // Each INSERT reads all of the table's Ids, so commits grow with the table, within these limits.
  private static final int GROWTH_DIVISOR = 10;
  private static final long MOST_ROWS_BY_GROWTH = 100_000_000;

  private final LockedTable table;
  private final SqlConnection connection;
  private final Checkpoint start;
  private final Stage stage;
  private final WorkTable work;
  private final LongConsumer onCommit;
  private final CompletableFuture<Boolean> lastCommit = new CompletableFuture<>();
  private Loading committed;
  // How many of the work table's rows are in the table.
  private long inserted;

  OrderedLoad(LockedTable table, Checkpoint start, Stage stage, LongConsumer onCommit) {
    this.table = table;
    this.connection = table.connection();
    this.start = start;
    this.stage = stage;
    this.work = stage.table(WorkTable.Content.WHOLE_ROWS, table.spec().fields());
    this.onCommit = onCommit;
    this.committed = requireNonNull(start.loading());
  }

  @Override
  public long run(Consumer<RowSink> rows) {
    long fewest = connection.sql().properties().number("commit.rows");
    long earlier = committed.rows();
    LongUnaryOperator rowsPerCommit =
        before ->
            Math.max(fewest, Math.min((earlier + before) / GROWTH_DIVISOR, MOST_ROWS_BY_GROWTH));
    work.loadWithCursors(
        sink -> new CommitPoints(sink, rowsPerCommit, lastCommit).readFrom(rows), this::commit);
    return work.delivered() - inserted;
  }

  private void commit(String cursor) {
    long rows = work.rows() - inserted;
    Loading next = committed.advanced(cursor, rows);
    table.save(start.loading(start.orgId(), rows == 0 ? next : committed.aboutToReach(next)));
    if (rows > 0) {
      // A user's template may have other statements beside the INSERT.
      long added =
          insertStatements().stream()
              .mapToLong(statement -> connection.execute(DSL.query("{0}", DSL.raw(statement))))
              .max()
              .orElse(0);
      onCommit.accept(added);
      if (added != rows) {
        throw new Failure(
            Failure.Code.DUPLICATE_KEY,
            "An Id has come twice, or the work table has lost rows.",
            "The next attempt merges them.");
      }
    }

    inserted += rows;
    committed = next;
    if (cursor.equals(RowSink.END)) {
      lastCommit.complete(true);
    }
  }

  /** It inserts no Id that the table has, and nothing at all if an Id is among its rows twice. */
  private List<String> insertStatements() {
    Sql sql = connection.sql();
    Part main = table.layout().main();
    Part staged = work.layout().main();
    Condition isNew = Sql.column(staged.get(Column.SEQUENCE).name()).ge(inserted);
    Select<Record1<Integer>> repeats =
        DSL.select(DSL.count().minus(DSL.countDistinct(Sql.column(staged.id()))))
            .from(sql.table(staged.name()))
            .where(isNew);

    Map<String, Object> variables = main.variablesForWriting(sql, Instant.now());
    variables.put(
        "changes",
        sql.text(DSL.selectFrom(sql.table(staged.name())).where(isNew, DSL.field(repeats).eq(0))));
    variables.put("fence", sql.text(connection.fence()));
    variables.put("whenInserted", sql.text(sql.always()));
    variables.put(
        "columns",
        table.loadedColumns(main).stream()
            .filter(column -> !column.is(main.id()) && staged.find(column.name()) != null)
            .map(sql::variables)
            .toList());
    return sql.render(Template.FILL_EMPTY_TABLE, variables);
  }

  @Override
  public void close() {
    stage.close();
  }
}
