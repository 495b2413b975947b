package io.sfmirror.database.sqlserver;

import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;

/** Its tests are reported as skipped without a SQL Server, or Babelfish. */
abstract class OnSqlServer extends ScenarioTest {
  @Override
  protected TestDatabase database() {
    return TestDatabases.first(TestDatabase.Kind.SQLSERVER);
  }
}
