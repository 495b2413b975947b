package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a process does on its way to an idle sync. */
class StartUpTest extends ScenarioTest {
  @Override
  protected TestDatabase database() {
    return TestDatabases.of(TestDatabase.Kind.POSTGRESQL).findFirst().orElseThrow();
  }

  @Test
  void itLoadsNoOtherDatabasesDriverAndGivesTheCompilerItsHints() throws IOException {
    s.insert(s.accounts(), 1);
    s.load();
    // The first option is what the jar's manifest has.
    Map<String, String> environment =
        Map.of(
            "JDK_JAVA_OPTIONS",
            "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED -verbose:class",
            // These come after the command line, which turns the optimizing compiler off.
            "_JAVA_OPTIONS",
            "-XX:TieredStopAtLevel=4 -XX:+PrintCompilation",
            "TMPDIR",
            Files.createDirectory(folder.resolve("temporary files")).toString());

    try (Child child = new Child(environment, s.arguments("sync"))) {
      assertThat(child.finish()).isEqualTo(Exit.OK);
      assertThat(child.lines())
          .anyMatch(line -> line.contains("org.postgresql.Driver"))
          .noneMatch(
              line ->
                  line.matches(
                      ".* (io.trino|org.duckdb|com.mysql|com.microsoft|software.amazon|io.grpc).*"))
          .anyMatch(line -> line.contains("Excluding compile"));
    }
    assertThat(folder.resolve("temporary files")).isEmptyDirectory();
  }
}
