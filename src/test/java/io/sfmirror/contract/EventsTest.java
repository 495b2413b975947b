package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Following;
import io.sfmirror.support.VersionsOf;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class EventsTest extends ContractTest {
  @Test
  void everyKindOfChangeArrivesAndALostEventWaitsForThePoll() throws IOException, SQLException {
    OrgObject accounts = s.accounts();
    List<String> ids = s.insert(accounts, 3);
    s.passHours(1);
    s.org.events().capture("Account");
    s.defaults.put("history", "true");
    // Either would also find the row whose event is lost.
    s.defaults.put("reconcile", "off");
    s.defaults.put("lookback", "1s");

    try (Following run = new Following(s)) {
      run.listen();
      s.passMinutes(1);
      s.org.events().withhold(() -> accounts.insert(Map.of("Name", "Its event is lost")));
      s.passHours(1);

      accounts.insert(Map.of("Name", "New"));
      assertThat(run.awaitRead()).endsWith("1 inserted, 0 updated, 0 deleted, 1 API call");
      accounts.update(ids.get(0), Map.of("Name", "Renamed"));
      assertThat(run.awaitRead()).endsWith("0 inserted, 1 updated, 0 deleted, 1 API call");
      accounts.delete(ids.get(1));
      assertThat(run.awaitRead()).endsWith("0 inserted, 0 updated, 1 deleted, 1 API call");
      s.passMinutes(1);
      accounts.undelete(ids.get(1));
      assertThat(run.awaitRead()).endsWith("1 inserted, 0 updated, 0 deleted, 1 API call");
      accounts.hardDelete(ids.get(2));
      assertThat(run.awaitRead()).endsWith("0 inserted, 0 updated, 1 deleted, 1 API call");

      assertThat(s.requests).as("no poll, and no call besides the reads").hasSize(5);
    }

    s.assertMirrored(accounts, row -> !row.get("Name").contains("lost"));
    VersionsOf versions = new VersionsOf(s, "sf_account");
    assertThat(versions.values(ids.get(0), "name")).containsExactly("Row 0", "Renamed");
    assertThat(versions.of(ids.get(1), "name")).hasSize(2);
    JsonNode events = s.json("status").exits(Exit.OK).first().path("events");
    assertThat(events.path("state").asText()).isEqualTo("stopped");
    assertThat(events.path("received").asInt()).isEqualTo(5);

    // The table's newest row is an hour younger than the lost change.
    s.sync().changes(inserted(1));
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
    versions.assertSound();
  }
}
