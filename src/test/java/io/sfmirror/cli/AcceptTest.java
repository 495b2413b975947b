package io.sfmirror.cli;

import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.PausePoint;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.Web;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** {@code accept}, the key of that name, and what {@code run} shows of problems. */
class AcceptTest extends ScenarioTest {
  private OrgObject accounts;

  @BeforeEach
  void loadAndHideAField() {
    accounts = s.accounts("Amount:int", "Due__c:date");
    accounts.insert(Map.of("Amount", "1"));
    s.load();
    accounts.hideField("Amount");
  }

  @Test
  void itShowsAndRecordsWhatItAcceptsWithoutSalesforce() {
    accounts.insert(Map.of("Due__c", "soon"));
    assertThat(s.run("sync").exits(Exit.PARTIAL).out()).containsPattern("Account +problem");
    assertThat(s.run("status").exits(Exit.OK).out())
        .containsPattern("Open since \\S+: stale-column");
    s.salesforce.clear();

    Result one =
        s.json("accept", "acc*", "--kind", "rejected-rows")
            .exits(Exit.OK)
            .hasProblem("stale-column");
    assertThat(one.kinds("accepted")).containsExactly("rejected-rows");
    assertThat(s.run("accept", "account").exits(Exit.OK).out())
        .contains("accepted stale-column", "no longer shows Amount")
        .doesNotContain("rejected-rows");
    assertThat(s.run("accept", "Account").exits(Exit.OK).out()).contains("Nothing was accepted");

    assertThat(
            s.db.column(
                "SELECT [kind] FROM {sfmirror_acceptances} WHERE [accepted_by] = 'command'"))
        .containsExactlyInAnyOrder("rejected-rows", "stale-column");
    assertThat(s.run("status", "--strict").exits(Exit.OK).out()).contains("Accepted: stale-column");
  }

  @Test
  void aMistypedNameOrKindAcceptsNothing() {
    s.syncFinding("stale-column");
    s.run("accept", "Account", "Acount").fails(Exit.USAGE, "Acount", "Did you mean Account");
    s.run("accept", "Account", "--kind", "stale")
        .fails(Exit.USAGE, "'stale' is no kind", "stale-column");
    s.run("accept", "Account)").fails(Exit.USAGE, "not an API name");
    s.run("accept", ",").fails(Exit.USAGE, "empty");
    s.json("status", "--strict").exits(Exit.PARTIAL);
  }

  @Test
  void theKeyAcceptsInAdvanceOnlyTheKindsThatReport() {
    s.account("accept: [stale-column, short-read]");
    s.sync();
    s.json("verify", "--deep").exits(Exit.OK);
    s.top.put("objects", "[Account]");
    s.json("status", "--strict").exits(Exit.PARTIAL).hasProblem("stale-column");

    s.account("accept: [mass-delete]");
    s.run("sync").fails(Exit.USAGE, "mass-delete", "sfmirror accept");
  }

  @Test
  void aPausedObjectHasNoOpenProblem() {
    s.syncFinding("stale-column");
    s.account("enabled: false");
    Stream.of("sync", "verify", "check").forEach(command -> s.json(command).exits(Exit.OK));
    assertThat(s.json("status", "--strict").exits(Exit.OK).problems()).isEmpty();
    assertThat(s.json("accept", "*").kinds("accepted")).isEmpty();
  }

  @Test
  void runReportsAProblemUntilItIsAcceptedBesideIt() {
    s.syncFinding("stale-column");
    int port = Scenario.closedPort();
    List<String> health = new ArrayList<>();
    List<Boolean> inMetrics = new ArrayList<>();
    s.before(
        every("getServerTimestamp"),
        () -> {
          health.add(Web.get(port, "/health"));
          inMetrics.add(
              Web.get(port, "/metrics")
                  .contains("sfmirror_problems{kind=\"stale-column\",object=\"Account\"} 1.0"));
          if (health.size() == 2) {
            s.accept("Account", "stale-column");
          }
        });
    // The object is not due in any of these cycles.
    s.defaults.put("every", "1d");

    s.run("run", "--every", "1ms", "--cycles", "4", "--metrics-port", "" + port).exits(Exit.OK);

    String unhealthy = "503 Account: it has the open problem stale-column\n";
    assertThat(List.of(health.get(0), health.get(1), health.get(3)))
        .containsExactly(unhealthy, unhealthy, "200 ok\n");
    assertThat(List.of(inMetrics.get(1), inMetrics.get(3))).containsExactly(true, false);
  }

  @Test
  void itDoesNotWaitForARunThatHoldsTheTable() {
    s.syncFinding("stale-column");
    s.whenAt(PausePoint.LOCK_TAKEN, () -> s.accept("Account", "stale-column"));
    s.sync("--verbose");
  }
}
