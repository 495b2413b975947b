package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobPage;
import io.sfmirror.support.JobTest;
import io.sfmirror.support.Scenario;
import io.sfmirror.support.Web;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class ScheduleAndMonitorTest extends JobTest {
  private OrgObject accounts;
  private OrgObject contacts;

  ScheduleAndMonitorTest() {
    super("schedule-and-monitor");
  }

  @Test
  void tablesAreKeptUpAndAnAlertFiresWhenTheyAreNot() {
    accounts = s.accounts("Phone:phone:40");
    accounts.insert(Map.of("Name", "Acme", "Phone", "555"));
    contacts = s.contacts();
    List<String> people = s.insert(contacts, 3);
    s.top.putAll(Map.of("objects", "[Account, Contact]", "newObjects", "create"));
    s.load();

    page.shows("calls", page.run("check").exits(Exit.OK).out());
    page.run("sfmirror sync").exits(Exit.OK);
    assertThat(s.sync().json().path("apiCalls").asInt()).isEqualTo(3 + 1);
    page.run("status").exits(Exit.OK);

    overlap();
    stopAtTheReserve();

    Lag.stopSchedule(s);
    page.run("status").fails(Exit.PARTIAL, "exceeds --max-lag");
    s.run("status").exits(Exit.OK);

    pause(people);
    stayUp();
  }

  private void overlap() {
    s.insert(accounts, 1);
    AtomicBoolean first = new AtomicBoolean(true);
    s.before(
        request -> request.operation().equals("queryAll") && request.soql().contains("Phone"),
        () -> {
          if (first.getAndSet(false)) {
            page.run("sfmirror sync").fails(Exit.POSTPONED, "holds the lock");
          }
        });
    // Its exit code depends on which of the two gets to Contact first.
    page.run("sfmirror sync");
    s.endFault();
    s.assertMirrored(accounts);
  }

  private void stopAtTheReserve() {
    s.insert(accounts, 1);
    s.org.limitApiCalls(80_000, 100_000);
    page.run("sfmirror sync").fails(Exit.POSTPONED, "reserve");
    s.org.limitApiCalls(0, 100_000);
    page.run("sfmirror sync").exits(Exit.OK);
    s.assertMirrored(accounts);
  }

  private void pause(List<String> people) {
    page.config("enabled: false");
    contacts.delete(people.get(0));
    page.run("sfmirror sync").exits(Exit.OK);
    assertThat(page.run("status").exits(Exit.OK).out()).contains("paused");
    assertThat(s.db.ids("sf_contact")).hasSize(3);

    s.top.put("objects", "[Account, Contact]");
    s.passDays(20);
    page.run("sfmirror sync").exits(Exit.OK);
    s.assertMirrored(contacts);
  }

  private void stayUp() {
    s.insert(accounts, 1);
    assertThat(healthAfterOneCycle()).startsWith("200");
    s.assertMirrored(accounts);

    accounts.hideField("Phone");
    assertThat(healthAfterOneCycle()).startsWith("503").contains("Account", "stale-column");
    page.run("status").exits(Exit.PARTIAL);
    s.run("status").exits(Exit.OK);

    s.accept("Account", "stale-column");
    page.config("every: auto");
    s.passHours(7);
    assertThat(healthAfterOneCycle()).startsWith("200");
    assertThat(s.json("status").object("Contact").path("everySeconds").asInt()).isEqualTo(3600);
  }

  private String healthAfterOneCycle() {
    int port = Scenario.closedPort();
    page.replace("9464", String.valueOf(port));
    s.log.skip();
    try (JobPage.Running run = page.start("sfmirror run")) {
      s.log.await("Synced \\d+ of");
      assertThat(Web.get(port, "/metrics")).contains("sfmirror_lag_seconds");
      return Web.get(port, "/health");
    }
  }
}
