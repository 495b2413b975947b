package io.sfmirror.support;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A test with a scenario of its own. It runs on DuckDB, unless it says otherwise. */
public abstract class ScenarioTest {
  @TempDir protected Path folder;
  protected Scenario s;

  protected TestDatabase database() {
    return TestDatabase.duckDb();
  }

  @BeforeEach
  void openScenario() throws IOException {
    s = new Scenario(database(), folder);
  }

  @AfterEach
  void closeScenario() {
    // There is none if the test was skipped for lack of its database.
    if (s != null) {
      s.close();
    }
  }
}
