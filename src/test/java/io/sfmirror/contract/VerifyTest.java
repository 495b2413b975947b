package io.sfmirror.contract;

import static io.sfmirror.support.Count.different;
import static io.sfmirror.support.Count.extra;
import static io.sfmirror.support.Count.missing;
import static io.sfmirror.support.Count.pending;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VerifyTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Count__c:int", "Day__c:date");
    ids = s.insert(accounts, 8);
  }

  @Test
  void findsNamesAndRepairsDifferences() {
    s.load();
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
    s.db.execute(
        "DELETE FROM {sf_account} WHERE [id] = '" + ids.get(0) + "'",
        "INSERT INTO {sf_account} ([id]) VALUES ('001000000000009AAA')",
        "UPDATE {sf_account} SET [systemmodstamp] = '2030-01-01 00:00:00' WHERE [id] = '"
            + ids.get(1)
            + "'",
        "UPDATE {sf_account} SET [name] = UPPER([name]) WHERE [id] = '" + ids.get(2) + "'");
    accounts.changeSilently(ids.get(3), Map.of("Count__c", "47.5"));

    Result shallow =
        s.json("verify").exits(Exit.DIFFERENT).finds(missing(1), extra(1), different(1));
    assertThat(shallow.first().path("samples").toString())
        .isEqualTo(
            "{\"missing\":[\""
                + ids.get(0)
                + "\"],\"extra\":[\"001000000000009AAA\"],\"different\":[\""
                + ids.get(1)
                + "\"]}");
    assertThat(
            s.json("verify", "--deep")
                .exits(Exit.DIFFERENT)
                .finds(missing(1), extra(1), different(3))
                .first()
                .path("fields")
                .toString())
        .isEqualTo("[\"SystemModstamp\",\"Name\",\"Count__c\"]");
    assertThat(s.run("verify", "--deep").out())
        .contains("differs", ids.get(0), "Count__c", "--repair");
    assertThat(s.db.type("sf_account", "count__c")).as("verify alters nothing").isEqualTo("bigint");

    // It also mends what only the deep comparison has found.
    s.json("verify", "--repair").exits(Exit.OK).finds(missing(1), extra(1), different(1));
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
    s.assertMirrored(accounts);
    assertThat(s.db.names()).isNotEmpty().noneMatch(name -> name.startsWith("sfw_"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"remove", "flag"})
  void changesSinceTheLastSyncArePending(String mode) {
    s.defaults.put("deletes", mode);
    s.account("where: Name != 'Out'");
    accounts.delete(ids.get(7));
    s.load();
    s.insert(accounts, 1);
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    accounts.update(ids.get(1), Map.of("Name", "Out"));
    accounts.delete(ids.get(2));
    accounts.hardDelete(ids.get(3));
    s.json("verify").exits(Exit.OK).finds(pending(5));
    s.json("verify", "--deep").exits(Exit.OK).finds(pending(5));
    s.load();
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
  }

  @Test
  void aRowThatCannotBeStoredIsADifference() {
    s.load();
    accounts.changeSilently(ids.get(0), Map.of("Day__c", "soon"));
    s.json("verify", "--deep").exits(Exit.DIFFERENT).finds(different(1));
    s.json("verify", "--deep", "--repair").exits(Exit.DIFFERENT).hasProblem("rejected-rows");
  }
}
