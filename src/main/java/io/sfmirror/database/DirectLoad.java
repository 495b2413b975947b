package io.sfmirror.database;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.RowSink;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * A first load that writes each row once, straight into the empty target, and commits page by page.
 */
public final class DirectLoad {
  /** Saves where the load stands, in the transaction that holds the rows up to there. */
  public interface Saver {
    void save(String cursor, long rows);
  }

  private final DatabaseSession session;
  private final Intake intake;
  private long written;
  private long committed;

  public DirectLoad(DatabaseSession session, Intake intake) {
    this.session = session;
    this.intake = intake;
  }

  /** The rows of this attempt that are in the table, also after a failure. */
  public long committed() {
    return committed;
  }

  /** Returns the number of rows delivered. {@code finish} runs in the last page's transaction. */
  public long run(Consumer<RowSink> source, Saver saver, Runnable finish) {
    TableSpec spec = intake.table().spec();
    long delivered =
        session.transaction(
            () -> {
              long count =
                  new RowPipeline(session, intake, spec.fields(), new Target(saver))
                      .run(source, spec.deletes() == DeleteMode.FLAG, 0);
              finish.run();
              return count;
            });
    committed = written;
    return delivered;
  }

  private void commit() {
    session.commit();
    committed = written;
  }

  private final class Target implements RowPipeline.Destination {
    private final Saver saver;

    Target(Saver saver) {
      this.saver = saver;
    }

    @Override
    public List<Part> parts() {
      TargetTable table = intake.table();
      Set<String> loaded =
          table.spec().fields().stream()
              .map(field -> table.column(field).name())
              .collect(Collectors.toSet());
      return table.layout().parts().stream()
          .map(
              part ->
                  new Part(
                      part.name(),
                      part.columns().stream()
                          .filter(column -> loaded.contains(column.name()) || column.isOwn())
                          .toList()))
          .toList();
    }

    @Override
    public void write(List<Batch> batches, int rows) {
      batches.forEach(session::write);
      written += rows;
    }

    /**
     * DDL commits on MySQL. If the run dies before the page ends, the next one sees the count is
     * off.
     */
    @Override
    public void widen(FieldDescription field, Storage storage) {
      commit();
      intake.table().alter(field, storage);
      commit();
    }

    @Override
    public boolean wantsPageEnds() {
      return true;
    }

    @Override
    public void pageEnd(String cursor) {
      if (written == 0 || written - committed >= session.sql().types().number("commit.rows")) {
        saver.save(cursor, written);
        commit();
      }
    }
  }
}
