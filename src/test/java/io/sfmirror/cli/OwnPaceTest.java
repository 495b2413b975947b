package io.sfmirror.cli;

import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.nth;
import static io.sfmirror.support.Web.get;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Slow;
import io.sfmirror.support.TestDatabase;
import io.sfmirror.support.TestDatabases;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Under run, one slow object does not hold back the others, and does not look healthy. */
@Slow
class OwnPaceTest extends ScenarioTest {
  private final int port = Scenario.closedPort();
  private OrgObject accounts;
  private OrgObject contacts;

  @BeforeEach
  void defineTwoObjects() {
    accounts = s.accounts();
    contacts = s.contacts();
    s.top.putAll(Map.of("objects", "[Account, Contact]", "parallelism", "1"));
  }

  private static List<Result> lines(Result result) {
    return result.out().lines().map(line -> new Result(0, line, "")).toList();
  }

  @Test
  void aJobThatStaysInProgressStopsNobodyElseAndShowsInTheLogAndInHealth() {
    s.defaults.put("api", "bulk");
    s.insert(accounts.with(Quirk.ENDLESS_BULK_JOBS), 5);
    s.before(every("getServerTimestamp"), () -> s.insert(contacts, 1));
    AtomicReference<String> health = new AtomicReference<>();
    AtomicReference<String> metrics = new AtomicReference<>();
    s.whenLogged(
        "Account: waiting for Salesforce to finish Bulk job 750",
        () -> {
          // Until Contact has been through all three cycles.
          do {
            metrics.set(get(port, "/metrics"));
          } while (!metrics.get().contains("action=\"inserted\",object=\"Contact\"} 3.0"));
          health.set(get(port, "/health"));
          accounts.without(Quirk.ENDLESS_BULK_JOBS);
        });

    Result result =
        s.json(
                "run",
                "--every",
                "1ms",
                "--cycles",
                "3",
                "--create-missing",
                "--metrics-port",
                "" + port)
            .exits(Exit.OK);

    assertThat(lines(result))
        .map(line -> line.json().findValuesAsText("name") + " busy " + line.json().path("busy"))
        .containsExactly(
            "[Contact] busy [\"Account\"]",
            "[Contact] busy [\"Account\"]",
            "[Account, Contact] busy []");
    assertThat(
            lines(result).stream().mapToLong(line -> line.json().path("apiCalls").asLong()).sum())
        .isEqualTo(s.org.apiCalls());
    assertThat(s.queries(accounts, "bulk.create")).hasSize(1);
    assertThat(health.get()).startsWith("503 Account: no progress for").doesNotContain("Contact");
    assertThat(metrics.get()).contains("sfmirror_no_progress_seconds{object=\"Account\"}");

    s.assertMirrored(accounts);
    s.assertMirrored(contacts);
  }

  @Test
  void aLongUpkeepMakesWayForItsObjectsNextChanges() {
    List<String> ids = s.insert(contacts, 40);
    s.top.put("objects", "[Contact]");
    s.load();
    s.org.limitPages(4);
    s.passDays(1);
    CompletableFuture<Void> secondCycleHasProbed = new CompletableFuture<>();
    AtomicReference<String> metrics = new AtomicReference<>();
    Predicate<Request> secondProbe = nth(2, "composite");
    s.on(
        request -> true,
        (request, normal) -> {
          if (request.soql().contains("Id > ") && !secondCycleHasProbed.isDone()) {
            contacts.update(ids.get(0), Map.of("Name", "Edited"));
            metrics.set(get(port, "/metrics"));
            secondCycleHasProbed.join();
          }
          Response reply = normal.get();
          if (secondProbe.test(request)) {
            secondCycleHasProbed.complete(null);
          }
          return reply;
        });

    Result result =
        s.json("run", "--every", "1ms", "--cycles", "2", "--metrics-port", "" + port)
            .exits(Exit.OK);

    assertThat(metrics.get())
        .contains(
            "sfmirror_upkeep_owed{object=\"Contact\",task=\"reconcile\"} 1.0",
            "sfmirror_upkeep_owed{object=\"Contact\",task=\"back-fill\"} 0.0")
        .containsPattern("sfmirror_upkeep_rows_done\\{object=\"Contact\"} [2-4]");
    List<String> queries = s.queries(contacts, "queryAll");
    assertThat(queries)
        .doesNotHaveDuplicates()
        .last()
        .asString()
        .as("the upkeep goes on after the changes")
        .contains("Id > ");
    assertThat(queries).anyMatch(soql -> soql.contains("SystemModstamp >= "));
    assertThat(lines(result).get(1).changes(updated(1)).owed()).isEmpty();
    s.assertMirrored(contacts);
  }

  @Test
  void aCountThatHangsHoldsBackOnlyItsOwnObject() {
    s.top.put("parallelism", "2");
    s.init();
    s.insert(accounts, 1);
    s.insert(contacts, 1);
    CompletableFuture<Void> contactsCommitted = new CompletableFuture<>();
    s.before(
        request -> request.soql().startsWith("SELECT COUNT() FROM Account"),
        contactsCommitted::join);
    s.whenLogged("Contact: committed", () -> contactsCommitted.complete(null));

    assertThat(s.sync("--verbose").err()).contains("slow to count [Account, Contact]");
    s.assertMirrored(accounts);
  }

  @Test
  void waitsForTheDatabaseAndForSalesforceAreLoggedAsSuch() throws IOException {
    try (Scenario on = new Scenario(TestDatabases.first(TestDatabase.Kind.POSTGRESQL), folder)) {
      on.insert(on.accounts(), 1);
      on.insert(on.contacts(), 1);
      on.top.put("objects", "[Account, Contact]");
      on.overrideDialect();
      on.write("templates/analyze.sql", "SELECT pg_sleep(11) WHERE '{{table}}' LIKE '%account%'");
      CompletableFuture<Void> logged = new CompletableFuture<>();
      on.before(
          request -> request.operation().equals("queryAll") && request.soql().contains("Contact"),
          logged::join);
      on.whenLogged(
          "Contact: waiting for Salesforce to answer /services/Soap", () -> logged.complete(null));

      assertThat(on.load().err())
          .contains("Account: waiting for the database to run SELECT pg_sleep(11)", "10s so far")
          .doesNotContain("Account: waiting for Salesforce");
    }
  }
}
