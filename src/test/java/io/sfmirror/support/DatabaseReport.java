package io.sfmirror.support;

import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;

/** Says at the end which databases the tests have run on. */
public final class DatabaseReport implements TestExecutionListener {
  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    if (!TestDatabases.report().isEmpty()) {
      System.out.println(
          "The contract suite runs on: " + String.join(", ", TestDatabases.report()));
    }
  }
}
