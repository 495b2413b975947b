package io.sfmirror.support;

import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;

/** Says, once for each test JVM, which databases the tests run on. */
public final class DatabaseReport implements TestExecutionListener {
  private static boolean said;

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    // Each test class is a plan of its own.
    if (!said && !TestDatabases.report().isEmpty()) {
      said = true;
      System.out.println(
          "The contract suite runs on: " + String.join(", ", TestDatabases.report()));
    }
  }
}
