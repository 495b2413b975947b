package io.sfmirror.process;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Child;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabase.Kind;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@DisabledOnOs(OS.WINDOWS)
@Slow
class SignalTest extends ScenarioTest {
  @ParameterizedTest
  @CsvSource({"TERM, 143", "HUP, 129"})
  void aSignalInMidDownloadRollsBack(String signal, int code) throws IOException {
    // Under nohup, children inherit that the signal is ignored.
    assumeTrue(
        new ProcessBuilder("sh", "-c", "kill -" + signal + " $$")
                .start()
                .onExit()
                .join()
                .exitValue()
            != 0);
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 20);
    s.load();
    ids.forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    s.org.limitPages(5);
    CompletableFuture<Void> stalled = new CompletableFuture<>();
    s.on(
        first("queryMore"),
        (request, normal) -> {
          stalled.complete(null);
          return normal.get().delivered(EditableResponse.Delivery.STALLED);
        });
    try (Child child = new Child(s.arguments("sync"))) {
      stalled.join();
      s.run("status").fails(Exit.POSTPONED, "Another process has the database file open");
      assertThat(child.signal(signal)).isEqualTo(code);
      assertThat(child.lines())
          .as("it stopped by itself, and was not cut off")
          .anyMatch(line -> line.contains("rolled back"));
    }
    assertThat(s.db.count("{sf_account} WHERE [name] = 'Edited'")).isZero();
    s.sync().changes(updated(20));
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({"sync, 10000, Aborted", "run, 10000, Aborted", "sync, 1, InProgress"})
  void sigtermAbortsABulkJobUnlessADirectLoadWillGoOnWithIt(
      String command, String largeExtract, String state) throws IOException {
    s.insert(s.accounts().with(OrgObject.Quirk.ENDLESS_BULK_JOBS), 3);
    s.defaults.putAll(Map.of("api", "bulk", "largeExtract", largeExtract));
    s.init();
    CompletableFuture<Void> polled = new CompletableFuture<>();
    s.before(nth(2, "bulk.status"), () -> polled.complete(null));
    try (Child child =
        new Child(
            command.equals("run") ? s.arguments("run", "--every", "1h") : s.arguments("sync"))) {
      polled.join();
      child.terminate();
    }
    assertThat(s.simulator.jobStates()).containsExactly(state);
  }

  @Test
  void sigtermCancelsAStatementThatWaits() throws Exception {
    TestDatabase postgres = TestDatabases.first(Kind.POSTGRESQL);
    try (Scenario on = new Scenario(postgres, folder);
        Connection blocker = on.db.connect();
        java.sql.Statement statement = blocker.createStatement()) {
      OrgObject accounts = on.accounts();
      List<String> ids = on.insert(accounts, 3);
      on.load();
      accounts.hardDelete(ids.get(0));
      accounts.update(ids.get(1), Map.of("Name", "Edited"));
      blocker.setAutoCommit(false);
      statement.execute(
          on.db.expand("SELECT 1 FROM {sf_account} WHERE [id] = '" + ids.get(1) + "' FOR UPDATE"));
      try (Child child = new Child(on.arguments("sync", "--verbose"))) {
        child.await("SQL: MERGE");
        String waiting =
            "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%" + on.schema + "%'";
        while (on.db.count(waiting) == 0) {
          assertThat(child.isAlive()).isTrue();
        }
        assertThat(child.terminate()).isEqualTo(143);
        assertThat(child.lines()).anyMatch(line -> line.contains("rolled back"));
      }
      blocker.rollback();
      assertThat(on.db.count("{sf_account}")).isEqualTo(3);
      on.sync().changes(updated(1), deleted(1));
    }
  }

  /** A statement built by jOOQ and a COPY reach the driver in other ways than a template does. */
  @ParameterizedTest
  @CsvSource({"sfmirror_checkpoints, update", "sf_account, COPY"})
  void sigtermCancelsEveryKindOfStatement(String lockedTable, String verb) throws Exception {
    try (Scenario on = new Scenario(TestDatabases.first(Kind.POSTGRESQL), folder);
        Connection blocker = on.db.connect();
        java.sql.Statement statement = blocker.createStatement()) {
      on.insert(on.accounts(), 3);
      on.defaults.put("largeExtract", "1");
      on.init();
      blocker.setAutoCommit(false);
      statement.execute(on.db.expand("LOCK TABLE {" + lockedTable + "} IN EXCLUSIVE MODE"));
      try (Child child = new Child(on.arguments("sync", "--verbose"))) {
        child.await("SQL: " + verb);
        String waiting =
            "pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '"
                + verb
                + " %"
                + on.schema
                + "%'";
        while (on.db.count(waiting) == 0) {
          assertThat(child.isAlive()).isTrue();
        }
        assertThat(child.terminate()).isEqualTo(143);
        assertThat(child.lines())
            .as("it got as far as freeing its lock")
            .anyMatch(line -> line.contains("pg_advisory_unlock"));
      }
      blocker.rollback();
    }
  }

  @Test
  void theSchedulerLetsGoOfTheFileBetweenCyclesAndStopsCleanly() throws IOException {
    OrgObject accounts = s.accounts();
    s.insert(accounts, 3);
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    try (Child child =
        new Child(
            Map.of("TMPDIR", temporary.toString()),
            s.arguments("run", "--every", "1h", "--create-missing"))) {
      child.await("The next cycle starts");
      s.assertMirrored(accounts);
      assertThat(child.terminate()).isZero();
      assertThat(temporary).isEmptyDirectory();
      assertThat(child.lines())
          .as("no banner or warning from a library")
          .allMatch(line -> line.matches("\\S+Z info (Synced 1 of 1|The next cycle).*"));
    }
  }

  /** Saves what {@code simulate} has printed before its last line, and returns the file's path. */
  private String saveConfigOf(Child simulate) {
    List<String> lines = simulate.lines();
    return s.write("simulated.yaml", String.join("\n", lines.subList(0, lines.size() - 1)))
        .toString();
  }

  @Test
  void runFollowsTheEventsOfSimulateAndStopsCleanly() throws IOException {
    try (Child org = new Child("simulate", "--objects", "6", "--rows", "5", "--changes", "20")) {
      org.await("Serving 6 objects");
      String config = saveConfigOf(org);
      try (Child run = new Child("run", "--every", "1h", "--create-missing", "-c", config)) {
        run.await("events named");
        assertThat(run.terminate()).isZero();
        assertThat(run.lines()).allMatch(line -> line.matches("\\S+Z info .*"));
      }
      Result status = Scenario.main(Map.of(), "status", "--json", "-c", config);
      assertThat(status.json().findValuesAsText("state")).hasSize(5).containsOnly("stopped");
    }
  }

  @Test
  void aCommandThatUsesNoEventsLoadsNoneOfTheirLibraries() throws IOException {
    s.insert(s.accounts(), 1);
    Map<String, String> showClasses = Map.of("JAVA_TOOL_OPTIONS", "-verbose:class");
    try (Child run =
        new Child(
            showClasses,
            s.arguments("run", "--every", "1h", "--cycles", "1", "--create-missing"))) {
      assertThat(run.finish()).isZero();
      assertThat(run.lines())
          .anyMatch(line -> line.contains("] io.sfmirror.cli.RunCommand "))
          .noneMatch(
              line ->
                  line.matches(".*] (io.grpc|org.apache.avro|com.google.protobuf|eventbus)\\..*"));
    }
  }

  @Test
  void simulatePrintsAConfigThatWorks() throws IOException {
    try (Child child = new Child("simulate", "--objects", "5", "--rows", "30", "--files", "4")) {
      child.await("Serving 5 objects");
      String config = saveConfigOf(child);
      Result result =
          Scenario.main(Map.of(), "sync", "--create-missing", "--json", "-c", config)
              .exits(Exit.OK);
      assertThat(result.json().findValuesAsText("inserted"))
          .containsExactlyInAnyOrder("30", "30", "30", "30", "30", "2", "2", "2", "2");
      assertThat(result.json().findValuesAsText("downloaded")).containsExactly("2", "2");
      assertThat(Scenario.main(Map.of(), "check", "-c", config).exits(Exit.OK).out())
          .doesNotContain("warning");
      assertThat(child.terminate()).isZero();
    }
  }
}
