package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/** A test of change events. The org has a few accounts, and Change Data Capture on for them. */
public abstract class EventsScenarioTest extends ScenarioTest {
  protected OrgObject accounts;
  protected List<String> ids;
  protected Following run;

  @BeforeEach
  void serveEvents() throws IOException, SQLException {
    accounts = s.accounts("Amount:int");
    ids = s.insert(accounts, 6);
    s.passHours(1);
    s.org.events().capture("Account");
    run = new Following(s);
  }

  @AfterEach
  void stopRunning() throws SQLException {
    run.close();
  }

  protected void rename(int row, String name) {
    accounts.update(ids.get(row), Map.of("Name", name));
  }

  /** Makes changes whose events are lost, so that only a poll can bring them. */
  protected void withoutEvents(Runnable changes) {
    s.org.events().withhold(changes);
  }

  /** Waits until the stream's state, as stored for {@code status}, is this one. */
  protected void awaitState(String state) {
    s.log.awaitThat(
        () ->
            assertThat(s.db.column("SELECT [state] FROM {sfmirror_events}"))
                .containsExactly(state));
  }

  /** One more change is read by its Id, which no poll would do. */
  protected void assertEventsWork() {
    s.log.skip();
    s.passMinutes(1);
    String id = accounts.insert(Map.of("Name", "Through an event"));
    // Queries name an Id by its first 15 characters.
    s.log.await("SOQL: .* Id IN .*" + id.substring(0, 15));
    run.awaitMirrored(accounts);
  }
}
