package io.sfmirror.database.sqlserver;

import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;

/**
 * Its tests are reported as skipped without a SQL Server, or Babelfish.
 *
 * <p>A Babelfish server needs babelfishpg_tds.product_version set to 14.0.1000.169, as it otherwise
 * claims a version that is refused, and babelfishpg_tds.listen_addresses set to loopback. Its URL
 * needs packetSize=32767, or it misreads the bulk copy of some wide tables.
 *
 * <p>The one that was run differed from release 4.2.0 in two ways, neither of which changes how a
 * statement is answered: its parser's cache was filled at start-up, and its sys.columns did not
 * fail while another session dropped a table.
 *
 * <p>It accepts SQL that the real server refuses, such as a subquery inside an aggregate. Of the
 * templates that have stand-ins in src/test/resources/babelfish, only find-index-columns.sql has
 * run as it is shipped. The first statement of find-blockers.sql and the look-up in
 * find-lock-holder.sql have not run either, and find-grants.sql finds nothing there.
 */
abstract class OnSqlServer extends ScenarioTest {
  @Override
  protected TestDatabase database() {
    return TestDatabases.first(TestDatabase.Kind.SQLSERVER);
  }
}
