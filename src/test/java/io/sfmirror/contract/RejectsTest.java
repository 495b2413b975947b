package io.sfmirror.contract;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.DependsOnSql;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A large first load leaves exactly the rejects that still cannot be stored. */
@DependsOnSql
class RejectsTest extends ContractTest {
  private OrgObject accounts;
  private List<String> bad;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Due__c:date");
    s.insert(accounts, 9);
    // The lowest Ids, so that they are on the first page.
    bad = accounts.rows().stream().limit(3).map(row -> row.get("Id")).toList();
    bad.forEach(id -> accounts.update(id, Map.of("Due__c", "soon")));
    s.defaults.put("largeExtract", "5");
    s.init();
    s.passHours(1);
  }

  @Test
  void rejectsOfEarlierRunsGoOnceTheirRowsLoadOrAreDeleted() {
    s.json("sync").exits(Exit.PARTIAL);
    accounts.update(bad.get(0), Map.of("Due__c", "2026-01-01"));
    accounts.hardDelete(bad.get(1));
    s.db.execute("TRUNCATE TABLE {sf_account}");

    Result reload = s.json("sync", "--keep-work-tables").exits(Exit.PARTIAL).changes(inserted(7));
    assertThat(s.db.names())
        .as("the load went straight to the table")
        .doesNotContain("sfw_account");
    assertThat(s.db.ids("sfmirror_rejects")).containsExactly(bad.get(2));
    assertThat(reload.number("rejected")).isEqualTo(1);
  }

  @Test
  void aResumedLoadKeepsTheRejectsOfItsFirstAttempt() {
    s.defaults.put("api", "soap");
    s.overrideDialect("commit.rows=1");
    s.org.limitPages(6);
    s.refuse(every("queryMore"), "SERVER_UNAVAILABLE", "Down");
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.db.ids("sfmirror_rejects")).isNotEmpty();
    s.endFault();

    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.db.ids("sfmirror_rejects")).containsExactlyInAnyOrderElementsOf(bad);
  }
}
