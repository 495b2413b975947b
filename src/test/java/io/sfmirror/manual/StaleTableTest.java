package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StaleTableTest extends JobTest {
  private OrgObject accounts;
  private List<String> ids;

  StaleTableTest() {
    super("stale-table");
  }

  @Test
  void eachCauseShowsAndItsRemedyWorks() {
    accounts = s.accounts("Phone:phone:40", "Due__c:date");
    ids = s.insert(accounts, 40);
    accounts.update(ids.get(0), Map.of("Phone", "555-0100"));
    s.load();

    noSyncGetsThrough();
    theLoginFails();
    aRowIsRejected();
    deletesAreHeld();
    aValueChangesWithoutAMark();
    aFieldIsHidden();
  }

  private Result status() {
    return page.run("sfmirror status");
  }

  private Result sync() {
    return page.run("sfmirror sync");
  }

  private void assertOneSyncMendsIt() {
    sync().exits(Exit.OK);
    status().exits(Exit.OK);
    s.assertMirrored(accounts);
  }

  private void noSyncGetsThrough() {
    Lag.stopSchedule(s);
    accounts.update(ids.get(1), Map.of("Name", "Edited"));
    status().fails(Exit.PARTIAL, "exceeds --max-lag");
    assertThat(page.sql("sfmirror_runs")).singleElement().asString().endsWith("ok | null");

    s.org.limitApiCalls(80_000, 100_000);
    sync().fails(Exit.POSTPONED, "reserve");
    status().fails(Exit.PARTIAL, "exceeds --max-lag");
    s.org.limitApiCalls(0, 100_000);
    assertOneSyncMendsIt();
  }

  private void theLoginFails() {
    s.salesforce.put("clientSecret", "an-old-secret");
    accounts.hardDelete(ids.get(39));
    sync().exits(Exit.SALESFORCE);
    Result status = status().exits(Exit.PARTIAL);
    assertThat(status.out() + status.err()).contains("failed", "invalid client credentials");
    assertThat(page.run("check").exits(Exit.SALESFORCE).out()).contains("clientSecret");

    s.salesforce.put("clientSecret", Logins.CLIENT_SECRET);
    s.passDays(40);
    assertOneSyncMendsIt();
  }

  private void aRowIsRejected() {
    accounts.update(ids.get(2), Map.of("Name", "Edited", "Due__c", "soon"));
    sync().exits(Exit.PARTIAL);
    status().fails(Exit.PARTIAL, "problem:", "rejected-rows");
    assertThat(page.sql("sfmirror_rejects"))
        .singleElement()
        .asString()
        .contains("sf_account", ids.get(2), "Due__c");
    assertThat(s.db.value("sf_account", "name", ids.get(2))).isEqualTo("Row 2");

    accounts.update(ids.get(2), Map.of("Due__c", "2026-05-01"));
    assertOneSyncMendsIt();
  }

  private void deletesAreHeld() {
    List<String> vanishing = ids.subList(10, 30);
    vanish(vanishing);
    vanishing.forEach(id -> accounts.setVisible(id, true));
    s.passDays(1);
    assertOneSyncMendsIt();

    vanish(vanishing);
    page.run("--kind mass-delete").exits(Exit.OK);
    assertOneSyncMendsIt();
    assertThat(s.db.ids("sf_account")).hasSize(19);
  }

  private void vanish(List<String> rows) {
    rows.forEach(id -> accounts.setVisible(id, false));
    s.passDays(1);
    sync().exits(Exit.PARTIAL);
    status().fails(Exit.PARTIAL, "problem:", "mass-delete");
    assertThat(s.db.ids("sf_account")).containsAll(rows);
  }

  private void aValueChangesWithoutAMark() {
    accounts.changeSilently(ids.get(3), Map.of("Name", "Changed silently"));
    sync().exits(Exit.OK);
    status().exits(Exit.OK);
    assertThat(s.db.value("sf_account", "name", ids.get(3))).isEqualTo("Row 3");

    page.shows("repaired", page.run("verify").exits(Exit.OK).out());
    s.assertMirrored(accounts);
    status().exits(Exit.OK);
  }

  private void aFieldIsHidden() {
    hidePhoneAndChangeItTo("555-0101");
    assertThat(s.db.value("sf_account", "phone", ids.get(0))).isEqualTo("555-0100");
    s.passHours(1);
    accounts.putField(Describes.field("Phone:phone:40"));
    assertOneSyncMendsIt();

    hidePhoneAndChangeItTo("555-0102");
    page.run("--kind stale-column").exits(Exit.OK);
    assertOneSyncMendsIt();
  }

  private void hidePhoneAndChangeItTo(String phone) {
    accounts.update(ids.get(0), Map.of("Phone", phone));
    accounts.hideField("Phone");
    sync().exits(Exit.PARTIAL);
    page.shows("stale-column", status().exits(Exit.PARTIAL).err());
  }
}
