package io.sfmirror.database.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Child;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A test on Trino alone. Without one, it is reported as skipped. */
abstract class TrinoScenarioTest extends ScenarioTest {
  @Override
  protected TestDatabase database() {
    return TestDatabases.trino();
  }

  void killAt(PausePoint point, String... command) throws IOException {
    try (Child child = Child.pausedAt(point, s.arguments(command))) {
      child.kill();
    }
  }

  List<Path> stagedFiles() throws IOException {
    try (Stream<Path> files = Files.walk(folder.resolve("staging/sfmirror"))) {
      return files.skip(1).toList();
    }
  }

  long snapshotsOf(String table) {
    return s.db.count("{" + table + "$snapshots}");
  }

  /** Each try is a query, which takes long enough by itself. */
  static void askUntil(String what, BooleanSupplier condition) {
    assertThat(IntStream.range(0, 1000).anyMatch(i -> condition.getAsBoolean())).as(what).isTrue();
  }
}
