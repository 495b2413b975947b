package io.sfmirror.contract;

import static io.sfmirror.support.Count.different;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.pending;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Deals;
import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What is known to be wrong with a table is a problem, which every check reports. */
class ProblemsTest extends ContractTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Amount:int", "Due__c:date");
    ids =
        IntStream.range(0, 6)
            .mapToObj(i -> accounts.insert(Map.of("Name", "Row " + i, "Amount", "" + i)))
            .toList();
  }

  private void assertEveryCheckReports(String kind) {
    Result status = s.json("status", "--strict").exits(Exit.PARTIAL).hasProblem(kind);
    assertThat(s.run("check").exits(Exit.PARTIAL).out())
        .containsPattern("problem +problems +\\w+: " + kind);
    Result verify = s.json("verify", "--deep").exits(Exit.DIFFERENT).hasProblem(kind);
    Result sync = s.syncFinding(kind);
    assertThat(
            Stream.of(status, verify, sync)
                .map(result -> result.json().findValuesAsText("since"))
                .distinct())
        .as("since when it is open")
        .hasSize(1);
  }

  private void assertEveryCheckPasses() {
    s.sync();
    s.json("status", "--strict").exits(Exit.OK);
    s.json("verify", "--deep").exits(Exit.OK);
  }

  @Test
  void aHiddenFieldIsAStaleColumnUntilItIsBack() {
    s.load();
    accounts.hideField("Amount");
    accounts.update(ids.get(1), Map.of("Name", "Edited", "Amount", "50"));
    s.passHours(1);

    Result first =
        s.json("verify", "--deep")
            .exits(Exit.DIFFERENT)
            .hasProblem("stale-column", "Amount", "sfmirror accept Account");
    assertThat(first.text("status")).isEqualTo("failed");
    assertEveryCheckReports("stale-column");
    assertThat(
            s.db.rows(
                "SELECT [name], [amount] FROM {sf_account} WHERE [id] = '" + ids.get(1) + "'"))
        .containsExactly(List.of("Edited", "1"));

    accounts.putField(Describes.field("Amount:int"));
    assertEveryCheckPasses();
    s.assertMirrored(accounts);
  }

  @Test
  void anAcceptanceCoversNoLargerOrLaterProblem() {
    s.load();
    accounts.hideField("Amount");
    s.syncFinding("stale-column");
    s.accept("Account", "stale-column");
    assertThat(s.json("status", "--strict").exits(Exit.OK).kinds("acceptedProblems"))
        .containsExactly("stale-column");
    assertEveryCheckPasses();

    accounts.hideField("Due__c");
    s.passHours(1);
    s.syncFinding("stale-column");

    Stream.of("Amount:int", "Due__c:date").map(Describes::field).forEach(accounts::putField);
    s.load();
    accounts.hideField("Amount");
    s.syncFinding("stale-column");
  }

  @Test
  void withheldRowsAreAskedForByIdUntilTheyCome() {
    List<String> withheld = s.insert(accounts, 194).subList(0, 30);
    s.load();
    accounts.putField(Describes.field("Added__c:int"));
    accounts.rows().forEach(row -> accounts.changeSilently(row.get("Id"), Map.of("Added__c", "7")));
    withheld.forEach(id -> accounts.setDeliverable(id, false));

    Result first =
        s.syncFinding("short-read").changes(updated(170)).hasProblem("short-read", "30 rows");
    assertThat(first.owed()).contains("back-fill");
    s.syncFinding("short-read");
    assertThat(s.queries(accounts, "queryAll", "bulk.create"))
        .isNotEmpty()
        .allMatch(soql -> soql.contains("Id IN (") && !soql.contains(ids.get(0).substring(0, 15)));
    s.syncFinding("short-read");
    assertThat(s.queries(accounts, "queryAll", "bulk.create")).as("while it backs off").isEmpty();
    assertEveryCheckReports("short-read");

    withheld.forEach(id -> accounts.setDeliverable(id, true));
    s.passHours(3);
    assertThat(s.sync().changes(updated(30)).owed()).isEmpty();
    s.assertMirrored(accounts);
  }

  @Test
  void rowsThatAreWithheldFromTheFirstLoadAreAProblemUntilAccepted() {
    ids.subList(0, 2).forEach(id -> accounts.setDeliverable(id, false));
    s.passHours(1);
    s.syncFinding("short-read", "--create-missing").changes(inserted(4));
    assertEveryCheckReports("short-read");

    s.accept("Account", "short-read");
    assertEveryCheckPasses();
    s.sync();
    assertThat(s.queries(accounts, "queryAll")).as("they are no longer asked for").isEmpty();

    accounts.setDeliverable(ids.get(2), false);
    s.passDays(1);
    s.syncFinding("short-read");
  }

  @Test
  void anAcceptanceOfWhatVerifyHasFoundCoversNoOtherWithheldRows() {
    s.load();
    accounts.setDeliverable(ids.get(0), false);
    s.json("verify").hasProblem("short-read");
    s.accept("Account", "short-read");
    s.sync();

    accounts.setDeliverable(ids.get(0), true);
    accounts.setDeliverable(ids.get(1), false);
    s.json("verify").exits(Exit.DIFFERENT).hasProblem("short-read");
    s.syncFinding("short-read");
  }

  @Test
  void changesArePendingOnlyWithinTheMaxLag() {
    s.load();
    ids.subList(0, 3).forEach(id -> accounts.update(id, Map.of("Name", "Edited")));
    s.passDays(1);
    s.json("verify").exits(Exit.OK).finds(pending(3));
    s.passDays(29);
    s.json("verify", "--max-lag", "31d").exits(Exit.OK).finds(pending(3));
    s.defaults.put("every", "29d");
    s.json("verify").exits(Exit.OK).finds(pending(3));
    s.defaults.remove("every");
    s.json("verify").exits(Exit.DIFFERENT).finds(different(3)).hasProblem("differs");
    assertEveryCheckPasses();
  }

  @Test
  void aDifferenceIsOpenUntilItsRowsAreReadAgain() {
    s.load();
    accounts.changeSilently(ids.get(0), Map.of("Amount", "50"));
    s.db.execute("DELETE FROM {sf_account} WHERE [id] = '" + ids.get(1) + "'");
    accounts.setVisible(ids.get(2), false);

    Result found = s.json("verify", "--deep").exits(Exit.DIFFERENT).hasProblem("differs", "3 rows");
    assertThat(found.text("status")).isEqualTo("failed");
    s.json("status", "--strict").exits(Exit.PARTIAL).hasProblem("differs");
    assertEveryCheckPasses();
    s.assertMirrored(accounts);

    accounts.changeSilently(ids.get(0), Map.of("Amount", "60"));
    s.json("verify", "--deep").exits(Exit.DIFFERENT);
    // This one compares no amounts, so it cannot say that they are right.
    s.json("verify").exits(Exit.DIFFERENT).findsNothing().hasProblem("differs");
    s.json("verify", "--repair").exits(Exit.OK);
    s.json("status", "--strict").exits(Exit.OK);
    s.assertMirrored(accounts);
  }

  @Test
  void aComputedFieldThatLagsOpensNoProblem() {
    Deals org = new Deals(s, 1, 2);
    s.load();
    org.renameAccount(0);
    Result found = s.json("verify", "--deep").exits(Exit.DIFFERENT).finds(different(2));
    assertThat(found.problems()).isEmpty();
    assertThat(found.text("status")).isEqualTo("failed");
    s.json("status", "--strict").exits(Exit.OK);
  }

  @Test
  void masksAreAProblemUntilTheRealValuesAreIn() {
    accounts.putField(Describes.field("Card__c:encryptedstring:20"));
    accounts.update(ids.get(0), Map.of("Card__c", "4111"));
    s.org.permit("PermissionsViewEncryptedData", false);
    s.passHours(1);
    s.syncFinding("masked-field", "--create-missing");
    assertEveryCheckReports("masked-field");

    s.refuse(request -> request.soql().contains("UserPermissionAccess"), "INVALID_TYPE", "No");
    s.syncFinding("masked-field");
    s.endFault();

    s.org.permit("PermissionsViewEncryptedData", true);
    s.passHours(1);
    assertEveryCheckPasses();
    s.assertMirrored(accounts);
  }

  @Test
  void masksAreAProblemAlsoIfTheOrgWillNotTellThePermission() {
    accounts.putField(Describes.field("Card__c:encryptedstring:20"));
    accounts.update(ids.get(0), Map.of("Card__c", "4111"));
    s.org.permit("PermissionsViewEncryptedData", false);
    s.refuse(request -> request.soql().contains("UserPermissionAccess"), "INVALID_TYPE", "No");
    s.passHours(1);

    s.syncFinding("masked-field", "--create-missing");
    s.json("verify", "--deep").exits(Exit.DIFFERENT).hasProblem("masked-field", "Card__c");
  }

  @Test
  void aPatternsObjectThatIsNoLongerShownIsAProblem() {
    s.top.put("objects", "['Acc*']");
    s.load();
    accounts.refuseQueries("INVALID_TYPE", "sObject type 'Account' is not supported.");
    s.syncFinding("hidden-object");
    assertEveryCheckReports("hidden-object");

    accounts.allowQueries();
    s.passHours(1);
    assertEveryCheckPasses();
  }

  @Test
  void theRowsOfAFormerOrgAreAProblemWhileDeletesAreIgnored() {
    s.defaults.put("deletes", "ignore");
    s.load();
    s.org.changeId("00D000000000002EAA");
    s.syncFinding("former-org", "--accept-org", "00D000000000002");
    s.syncFinding("former-org");
    s.init("--drop");
    s.sync();
  }

  @Test
  void aRejectIsAProblemToEveryCheck() {
    s.load();
    accounts.update(ids.get(0), Map.of("Due__c", "soon"));
    s.passHours(1);
    s.syncFinding("rejected-rows");
    assertEveryCheckReports("rejected-rows");
    s.json("verify").exits(Exit.DIFFERENT).hasProblem("rejected-rows");
    s.accept("Account", "rejected-rows");
    s.sync();

    accounts.update(ids.get(1), Map.of("Due__c", "later"));
    s.syncFinding("rejected-rows");
    ids.forEach(id -> accounts.update(id, Map.of("Due__c", "")));
    assertEveryCheckPasses();
  }

  @Test
  void failedUpkeepIsAProblemToEveryCheck() {
    s.load();
    s.passDays(1);
    s.refuse(
        request -> request.soql().startsWith("SELECT Id, LastModifiedDate, SystemModstamp"),
        "INSUFFICIENT_ACCESS",
        "Not today");
    s.json("sync").exits(Exit.PARTIAL).hasProblem("failed-upkeep", "reconcile", "Not today");
    assertEveryCheckReports("failed-upkeep");
    s.accept("Account", "failed-upkeep");
    s.sync();
    s.passHours(2);
    assertThat(s.sync().warnings()).as("it is tried again").contains("Not today");

    s.endFault();
    s.passDays(1);
    assertThat(s.sync().owed()).isEmpty();
    assertThat(s.json("status").kinds("acceptedProblems")).isEmpty();
  }

  @Test
  void verifyStatesAndRecordsWhatItCompared() {
    s.defaults.put("excludeFields", "Due__c");
    s.load();
    Result result = s.json("verify", "--deep").exits(Exit.OK);
    assertThat(List.of(result.text("orgId"), result.text("comparedAt")))
        .containsExactly(s.org.id(), s.org.now().toString());
    assertThat(result.number("rows")).isEqualTo(6);
    assertThat(result.first().path("columns").toString())
        .contains("\"amount\"")
        .doesNotContain("due__c");
    assertThat(result.first().path("leftOut").toString())
        .isEqualTo("[{\"what\":\"Due__c\",\"why\":\"the config does not replicate them\"}]");
    assertThat(s.run("verify").out())
        .contains("org " + s.org.id(), s.org.now().toString(), "only --deep compares them");

    assertThat(
            s.db.rows(
                "SELECT [org_id], [result], [rows_compared], [left_out] FROM"
                    + " {sfmirror_verifications} WHERE [deep] = TRUE"))
        .containsExactly(
            List.of(s.org.id(), "equal", "6", "Due__c (the config does not replicate them)"));
    assertThat(s.db.count("{sfmirror_verifications}")).isEqualTo(2);
  }
}
