package io.sfmirror.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The copy of its native library that DuckDB's driver unpacks into the temporary folder. */
@Slow
class DuckDbLibraryTest extends ScenarioTest {
  @Test
  void aKilledRunLeavesNoneAndOldOnesAreRemoved() throws IOException {
    s.accounts();
    Path ofAStartingProcess = s.write("tmp/libduckdb_java1.so", "");
    Files.setLastModifiedTime(s.write("tmp/libduckdb_java2.so", ""), FileTime.from(Instant.EPOCH));
    Path temporary = ofAStartingProcess.getParent();

    String[] run = s.arguments("run", "--create-missing", "--every", "1h", "--verbose");
    try (Child child = new Child(Map.of("TMPDIR", temporary.toString()), run)) {
      child.await("Account: committed");
    }

    try (Stream<Path> all = Files.list(temporary)) {
      assertThat(all).containsExactly(ofAStartingProcess);
    }
  }

  @Test
  void aBuildForAnotherPlatformSaysSo() throws IOException {
    s.accounts();

    try (Child child =
        new Child(Map.of("JAVA_TOOL_OPTIONS", "-Dos.arch=riscv64"), s.arguments("init"))) {
      assertThat(child.finish()).isEqualTo(Exit.DATABASE);
      assertThat(String.join("\n", child.lines()))
          .contains("no DuckDB library for", "riscv64", "Install the archive for this platform")
          .doesNotContain("temporary folder");
    }
  }

  @Test
  void aFolderThatDoesNotTakeItIsNamed() throws IOException {
    s.accounts();
    String noFolder = s.write("a-file", "").toString();

    try (Child child = new Child(Map.of("TMPDIR", noFolder), s.arguments("init"))) {
      assertThat(child.finish()).isEqualTo(Exit.DATABASE);
      assertThat(String.join("\n", child.lines()))
          .contains("temporary folder " + noFolder, "Make room there")
          .doesNotContain("target.url");
    }
  }
}
