package io.sfmirror.support;

import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;

/** Says, at the end of the tests, which databases they ran on. */
public final class DatabaseReport implements TestExecutionListener {
  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    if (!TestDatabases.report().isEmpty()) {
      System.out.println("The contract suite ran on: " + String.join(", ", TestDatabases.report()));
    }
  }
}
