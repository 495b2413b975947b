package io.sfmirror.support;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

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

  /** For a test that a real SQL Server runs. docs/testing.md counts these. */
  protected void skipOnBabelfish(String reason) {
    assumeFalse(database().isBabelfish(), "Babelfish " + reason);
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
