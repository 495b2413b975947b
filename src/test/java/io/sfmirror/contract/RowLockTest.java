package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.first;

import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * With lock=row, an error is the only sign that a lock is held. Other errors must not pass for it.
 */
@ParameterizedClass(name = "{0}", allowZeroInvocations = true)
@MethodSource("databasesWithRowLocks")
class RowLockTest extends ScenarioTest {
  @Parameter private TestDatabase database;

  static Stream<TestDatabase> databasesWithRowLocks() {
    return TestDatabases.all().stream().filter(database -> !database.is(TestDatabase.Kind.DUCKDB));
  }

  @Override
  protected TestDatabase database() {
    return database;
  }

  @BeforeEach
  void useRowLocks() {

    s.overrideDialect("lock=row");
    s.insert(s.accounts(), 1);
    s.init();
  }

  @Test
  void aHeldLockPostponesTheSecondRun() {
    skipOnBabelfish("ignores the hints with which a query locks a row");
    AtomicReference<Result> second = new AtomicReference<>();
    s.before(first("queryAll"), () -> second.set(s.json("sync")));

    s.sync().changes(inserted(1));
    second.get().fails(Exit.POSTPONED, "Another run holds the lock");
  }

  @Test
  void aLockStatementThatIsWrongIsAnError() {
    s.write("templates/lock-row.sql", "SELECT misspelt FROM {{table}} WHERE {{column}} = {{key}}");
    s.run("sync").fails(Exit.PARTIAL, "refused a statement");
  }

  @Test
  void aLockRowThatCannotBeInsertedIsAnError() {
    s.db.execute(
        "DELETE FROM {sfmirror_locks}",
        "ALTER TABLE {sfmirror_locks} ADD CONSTRAINT [no_rows] CHECK ([lock_name] = '')");
    s.run("sync").fails(Exit.PARTIAL, "no_rows");
  }
}
