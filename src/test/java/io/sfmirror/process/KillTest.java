package io.sfmirror.process;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Child;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The real process is killed, and the next run has to finish the job. */
class KillTest extends ScenarioTest {
  private static final String CONTENT = "SELECT [id], [name] FROM {sf_account} ORDER BY [id]";

  // What --verbose logs as each step begins.
  private static final List<String> STEPS =
      List.of(
          "lock Account.*took the lock",
          "describe ADD COLUMN",
          "stage CREATE.*sfw_account",
          "count COUNT\\(DISTINCT",
          "delete DELETE.*sf_account",
          "merge (MERGE|INSERT) INTO \\S*sf_account",
          "checkpoint Saving the checkpoint.*runStart=NOW",
          "clean-up Account: committed");

  private Scenario on;
  private OrgObject accounts;

  /** One server of each built-in dialect. */
  static Stream<TestDatabase> dialects() {
    return Stream.of(Kind.DUCKDB, Kind.POSTGRESQL, Kind.MYSQL)
        .flatMap(kind -> TestDatabases.of(kind).limit(1));
  }

  @ParameterizedTest
  @MethodSource("dialects")
  void atEachStepOfARun(TestDatabase database) throws IOException {
    try (Scenario scenario = open(database)) {
      scenario.load();
      for (String step : STEPS) {
        accounts.putField(Describes.field("Added" + STEPS.indexOf(step) + "__c:int"));
        String pattern = ".*" + step.split(" ", 2)[1] + ".*";
        killAndRecover(step, line -> line.matches(pattern.replace("NOW", on.org.now().toString())));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dialects")
  void atRandomMomentsOfAFirstLoadAndOfLaterRuns(TestDatabase database) throws IOException {
    try (Scenario scenario = open(database)) {
      Random random = new Random(database.kind().ordinal());
      scenario.defaults.put("largeExtract", "100");
      scenario.init();
      for (int round = 0; round < 2; round++) {
        AtomicInteger pages = new AtomicInteger(1 + random.nextInt(3));
        try (Child child = new Child(scenario.arguments("sync", "--verbose"))) {
          assertThat(
                  child.readUntil(
                      line ->
                          line.contains("Saving the checkpoint") && pages.decrementAndGet() < 0
                              || line.contains("Account: committed")))
              .isNotNull();
        }
        awaitUnlocked();
      }
      recover();
      for (int round = 0; round < 2; round++) {
        AtomicInteger lines = new AtomicInteger(15 + random.nextInt(25));
        killAndRecover("line " + lines, line -> lines.decrementAndGet() == 0);
      }
    }
  }

  private Scenario open(TestDatabase database) throws IOException {
    on = new Scenario(database, folder);
    accounts = on.accounts();
    on.insert(accounts, 400);
    on.org.limitPages(50);
    on.defaults.put("reconcile", "off");
    return on;
  }

  private void killAndRecover(String moment, Predicate<String> line) throws IOException {
    List<Map<String, String>> rows = accounts.rows();
    accounts.hardDelete(rows.get(0).get("Id"));
    rows.subList(1, 200)
        .forEach(row -> accounts.update(row.get("Id"), Map.of("Name", "Before " + moment)));
    on.insert(accounts, 5);
    on.pass(60);
    List<List<String>> before = on.db.rows(CONTENT);
    try (Child child = new Child(on.arguments("sync", "--verbose"))) {
      assertThat(child.readUntil(line)).as("%s in %s", moment, child.lines()).isNotNull();
    }
    List<List<String>> killed = on.db.rows(CONTENT);
    recover();
    assertThat(killed)
        .as("killed at %s, the table is as it was or as it should be", moment)
        .isIn(before, on.db.rows(CONTENT));
  }

  /** The server frees the lock once it notices that the connection is gone. */
  private void awaitUnlocked() {
    assertThat(
            IntStream.range(0, 500).map(i -> on.json("verify").code()).anyMatch(code -> code != 7))
        .isTrue();
  }

  private void recover() {
    IntStream.range(0, 500)
        .mapToObj(i -> on.json("sync"))
        .filter(result -> result.code() != 7)
        .findFirst()
        .orElseThrow()
        .exits(0);
    on.assertMirrored(accounts);
    assertThat(on.db.names()).noneMatch(name -> name.startsWith("sfw_"));
  }
}
