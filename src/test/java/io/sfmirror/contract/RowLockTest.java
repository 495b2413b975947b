package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Result;
import io.sfmirror.support.TestDatabase;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * With lock=row, an error is the only sign that a lock is held. Other errors must not pass for it.
 */
class RowLockTest extends ContractTest {
  @BeforeEach
  void useRowLocks() {
    assumeFalse(database.is(TestDatabase.Kind.DUCKDB), "DuckDB has no row locks");
    s.overrideDialect("lock=row");
    s.insert(s.accounts(), 1);
    s.init();
  }

  @Test
  void aHeldLockPostponesTheSecondRun() {
    AtomicReference<Result> second = new AtomicReference<>();
    s.before("queryAll", 1, () -> second.set(s.json("sync")));

    s.sync().changes(inserted(1));
    second.get().fails(7, "Another run holds the lock");
  }

  @Test
  void aLockStatementThatIsWrongIsAnError() {
    s.write("templates/lock-row.sql", "SELECT misspelt FROM {{table}} WHERE {{column}} = {{key}}");
    s.run("sync").fails(5, "refused a statement");
  }

  @Test
  void aLockRowThatCannotBeInsertedIsAnError() {
    s.db.execute(
        "DELETE FROM {sfmirror_locks}",
        "ALTER TABLE {sfmirror_locks} ADD CONSTRAINT [no_rows] CHECK ([lock_name] = '')");
    s.run("sync").fails(5, "no_rows");
  }
}
