package io.sfmirror.support;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** Follows one page of docs/jobs on PostgreSQL. Each test method must account for all its steps. */
public abstract class JobTest extends ScenarioTest {
  protected JobPage page;

  private final String name;

  protected JobTest(String name) {
    this.name = name;
  }

  @Override
  protected TestDatabase database() {
    return TestDatabases.first(TestDatabase.Kind.POSTGRESQL);
  }

  @BeforeEach
  void openPage() throws IOException {
    page = JobPage.read(s, name);
  }

  @AfterEach
  void checkPage() {
    if (page != null) {
      page.assertNoStepLeft();
    }
  }
}
