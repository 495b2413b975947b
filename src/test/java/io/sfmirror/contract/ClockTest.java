package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.pending;
import static io.sfmirror.support.Count.updated;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.config.Times;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Scenario;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Salesforce's clock and its stamps can be wrong. */
class ClockTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    ids = s.insert(accounts, 4);
    // A daily reconcile would mend what a run had missed.
    s.defaults.put("reconcile", "off");
  }

  @ParameterizedTest
  @ValueSource(strings = {"target-max", "last-run"})
  void nothingIsMissedAfterTheClockHasJumpedAheadAndBack(String watermark) {
    s.defaults.put("watermark", watermark);
    s.load();
    s.passDays(3);
    accounts.update(ids.get(0), Map.of("Name", "Stamped in the future"));
    s.sync();
    s.passDays(-3);
    accounts.update(ids.get(0), Map.of("Name", "Edited again"));
    accounts.hardDelete(ids.get(1));
    s.insert(accounts, 1);
    s.passHours(1);

    assertThat(s.sync().changes(inserted(1), updated(1), deleted(1)).warnings())
        .contains("clock has gone back");
    s.assertMirrored(accounts);

    accounts.hardDelete(ids.get(2));
    s.passHours(1);
    assertThat(s.sync().changes(deleted(1)).warnings()).isEqualTo("[]");
  }

  /** The last stamp has passed by the time the edit is read. */
  @ParameterizedTest
  @CsvSource({"remove, 365d", "flag, 365d", "remove, 3h"})
  void aRowStampedAheadStillGetsItsEditsAndItsDelete(String deletes, String ahead) {
    s.defaults.put("deletes", deletes);
    String future = OrgObject.stamp(Scenario.START.plus(Times.duration(ahead)));
    ids.subList(0, 2)
        .forEach(
            id ->
                accounts.changeSilently(
                    id, Map.of("SystemModstamp", future, "LastModifiedDate", future)));
    s.load();
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    accounts.delete(ids.get(1));
    s.passHours(2);

    assertThat(s.sync().changes(updated(1), deleted(1)).warnings()).isEqualTo("[]");
    s.assertMirrored(accounts);
  }

  @Test
  void aRowThatIsHardDeletedWhileVerifyRunsIsPending() {
    s.load();
    s.before(
        first("queryAll"),
        () -> {
          s.passMinutes(5);
          accounts.hardDelete(ids.get(0));
        });

    s.json("verify").exits(Exit.OK).finds(pending(1));
  }
}
