package io.sfmirror.contract;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An erased record leaves every table, and stays out until that is undone. */
class EraseTest extends ContractTest {
  private OrgObject contacts;
  private List<String> ids;
  private String erased;

  @BeforeEach
  void fillOrg() {
    People people = new People(s, 5);
    contacts = people.contacts;
    ids = people.ids;
    erased = ids.get(1);
  }

  private void assertAllButTheErased() {
    s.assertMirrored(contacts, row -> !row.get("Id").equals(erased));
    assertThat(s.db.everything()).doesNotContain(People.email(1));
  }

  @Test
  void itLeavesTheTableTheRejectsTheWorkTablesAndAnotherConfigsTable() {
    s.defaults.put("deletes", "flag");
    s.target.put("tablePrefix", "other_");
    s.load();
    s.target.remove("tablePrefix");
    s.load();
    contacts.update(erased, Map.of("Due__c", "soon"));
    contacts.update(ids.get(2), Map.of("Name", "Edited"));
    s.json("sync", "--keep-work-tables").exits(Exit.PARTIAL);
    String secret = s.salesforce.put("clientSecret", "${NOT_SET}");

    Result result = s.json("erase", "contact", erased.substring(0, 15)).exits(Exit.OK);

    assertThat(s.requests).isEmpty();
    assertThat(result.json().findValuesAsText("erased")).containsExactly("1", "1");
    assertAllButTheErased();
    assertThat(s.db.names()).doesNotContain("sfw_contact");
    assertThat(
            s.db.rows(
                "SELECT [object_name], [id] FROM {sfmirror_erasures} WHERE [table_name] ="
                    + " 'sf_contact' AND [erased_at] IS NOT NULL"))
        .containsExactly(List.of("Contact", erased));
    s.salesforce.put("clientSecret", secret);
    s.sync();
    assertAllButTheErased();
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void itStaysOutOfEveryKindOfReadAndOutOfVerify(String api) {
    s.defaults.putAll(Map.of("api", api, "largeExtract", "2"));
    s.load();
    s.json("erase", "Contact", erased).exits(Exit.OK);
    contacts.update(erased, Map.of("Name", "Edited"));
    contacts.hardDelete(ids.get(4));
    s.passHours(1);

    assertThat(s.sync("--reconcile").changes(deleted(1)).warnings()).isEqualTo("[]");
    s.sync("--full").changesNothing();
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
    s.init("--drop");
    s.sync().changes(inserted(3));
    assertAllButTheErased();
  }

  @Test
  void theNextSyncReadsItAgainOnceItIsUndone() {
    s.defaults.put("reconcile", "off");
    s.load();
    s.sync();
    s.json("erase", "Contact", erased).exits(Exit.OK);
    s.sync().changesNothing();

    Result undone = s.json("erase", "--undo", "Contact", erased, ids.get(2)).exits(Exit.OK);
    assertThat(undone.number("restored")).isEqualTo(1);
    assertThat(undone.warnings()).contains("nothing to undo: " + ids.get(2));
    s.sync().changes(inserted(1));
    s.assertMirrored(contacts);
    s.sync().reads(0);
    assertThat(s.db.count("{sfmirror_erasures} WHERE [undone_at] IS NOT NULL")).isEqualTo(1);

    s.json("erase", "Contact", erased).exits(Exit.OK);
    s.sync("--full");
    assertAllButTheErased();
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void whileASyncHasTheTableItIsRecordedAndTheNextSyncFinishesIt(String enabled) {
    s.load();
    contacts.update(erased, Map.of("Name", "Edited"));
    s.passHours(1);
    s.whenLogged(
        "SQL: .*count\\(distinct",
        () ->
            Scenario.main(Map.of(), s.arguments("erase", "Contact", erased))
                .fails(Exit.POSTPONED, "The erasure is recorded"));
    s.sync("--verbose");

    s.passHours(1);
    assertThat(s.db.ids("sf_contact")).contains(erased);
    s.defaults.put("enabled", enabled);
    s.sync();
    assertAllButTheErased();
  }
}
