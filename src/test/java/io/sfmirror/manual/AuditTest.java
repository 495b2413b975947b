package io.sfmirror.manual;

import static io.sfmirror.support.Count.different;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AuditTest extends JobTest {
  AuditTest() {
    super("audit");
  }

  @Test
  void theEvidenceSaysWhatWasComparedFoundAndAccepted() {
    OrgObject accounts = s.accounts("Phone:phone:40", "SSN__c:string:11");
    List<String> ids = s.insert(accounts, 5);
    accounts.update(ids.get(0), Map.of("Phone", "555-0100"));
    accounts.setVisible(ids.get(4), false);
    s.top.put("privacy", "{exclude: [Account.SSN__c]}");
    page.config("keepRuns");
    s.load();

    Result equal = compare().exits(Exit.OK).findsNothing();
    assertThat(page.file("evidence.json")).isEqualTo(equal.out());
    assertThat(equal.text("orgId")).isEqualTo(s.org.id());
    assertThat(equal.number("rows")).as("the hidden row goes unnoticed").isEqualTo(4);
    assertThat(equal.first().path("columns").toString()).contains("name", "phone");
    assertThat(equal.first().path("leftOut").toString()).contains("SSN__c", "protected");
    assertThat(equal.first().fieldNames())
        .toIterable()
        .contains("comparedAt", "versions", "files", "samples");

    s.db.execute("UPDATE {sf_account} SET [name] = 'Forged' WHERE [id] = '" + ids.get(1) + "'");
    assertThat(compare().exits(Exit.DIFFERENT).finds(different(1)).out()).contains(ids.get(1));
    s.run("verify", "--deep", "--repair").exits(Exit.OK);

    accounts.hideField("Phone");
    s.syncFinding("stale-column");
    s.passHours(1);
    page.run("verify").exits(Exit.DIFFERENT);
    s.accept("Account", "stale-column");
    backDate(399);
    compare().exits(Exit.OK);

    List<String> comparisons = page.sql("sfmirror_verifications");
    assertThat(comparisons.stream().map(row -> row.split(" \\| ")[2]))
        .containsExactlyInAnyOrder("equal", "differs", "repaired", "problem", "equal");
    assertThat(comparisons.get(4)).contains("Account | equal | 4 | 0 | 0 | 0", "Phone", "SSN__c");
    assertThat(page.sql("sfmirror_runs")).containsExactly("Account | ok | 6 | 4 | 1 | 0");
    assertThat(page.sql("sfmirror_acceptances"))
        .singleElement()
        .asString()
        .endsWith(" | sf_account | stale-column | phone");

    // Without the page's setting, only the acceptance is left of all that.
    s.top.remove("keepRuns");
    backDate(31);
    compare().exits(Exit.OK);
    assertThat(page.sql("sfmirror_verifications")).hasSize(1);
    assertThat(s.db.count("{sfmirror_runs}")).isEqualTo(1);
    assertThat(page.sql("sfmirror_acceptances")).hasSize(1);
  }

  private Result compare() {
    s.passHours(1);
    page.run("sfmirror sync").exits(Exit.OK);
    return page.run("verify");
  }

  /** Entries expire by this machine's clock. */
  private void backDate(int days) {
    String earlier = " - interval '" + days + " days'";
    s.db.execute(
        "UPDATE {sfmirror_runs} SET [started_at] = [started_at]" + earlier,
        "UPDATE {sfmirror_verifications} SET [started_at] = [started_at]" + earlier,
        "UPDATE {sfmirror_acceptances} SET [accepted_at] = [accepted_at]" + earlier);
  }
}
