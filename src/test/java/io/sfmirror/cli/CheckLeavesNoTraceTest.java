package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import org.junit.jupiter.api.Test;

/** What check finds out about the database, and that nobody downstream notices it. */
class CheckLeavesNoTraceTest extends ContractTest {
  @Test
  void noTableIsLeft() {
    s.accounts();
    s.db.createSchema();

    assertThat(s.run("check").exits(Exit.OK).out()).contains("the user can lock");
    assertThat(s.db.names()).isEmpty();
  }

  @Test
  void aLockThatKeepsNobodyOutIsAProblem() {
    s.accounts();
    s.db.createSchema();
    s.overrideDialect("lock=session");
    s.write("templates/lock.sql", "SELECT 1");
    s.write("templates/unlock.sql", "");

    assertThat(s.run("check").exits(Exit.DATABASE).out()).contains("locks do not work");
  }
}
