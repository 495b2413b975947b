package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.deleted;
import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Count.updated;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Logins;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.OrgObject.Quirk;
import io.sfmirror.simulator.RecordIds;
import io.sfmirror.simulator.Refusal;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import io.sfmirror.support.TypicalRun;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What real orgs do that a plain reading of the API does not lead one to expect. */
class FirstContactTest extends ScenarioTest {
  private OrgObject accounts;
  private List<String> ids;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts("Amount__c:int");
    ids = s.insert(accounts, 12);
  }

  @Test
  void anObjectThatCannotBeCountedIsReadWithoutACount() {
    accounts.with(Quirk.NO_COUNT);
    assertThat(s.load().changes(inserted(12)).err()).doesNotContain("retry");

    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    assertThat(s.sync("--dry-run").first().path("plan").findValues("rows"))
        .isNotEmpty()
        .allMatch(JsonNode::isNull);
    s.sync().reads(1);
    accounts.setVisible(ids.get(1), false);
    s.sync("--reconcile").changes(deleted(1));
    s.json("verify", "--deep").exits(Exit.OK).findsNothing();
    s.assertMirrored(accounts);
  }

  @Test
  void aFieldOfAnUnknownTypeIsNamedAndStoredAsText() {
    accounts.putField(Describes.field("Vector__c:hologram"));
    accounts.update(ids.get(0), Map.of("Vector__c", "[1, 2]"));

    assertThat(s.run("check").exits(Exit.OK).out()).contains("Account.Vector__c", "hologram");
    assertThat(s.init().warnings()).contains("Account.Vector__c");
    assertThat(s.load().warnings()).contains("Account.Vector__c");
    assertThat(s.sync().warnings()).as("once its column is filled").isEqualTo("[]");
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <name>Phone</name>  | ''                      | skipped
          <type>phone</type>  | ''                      | ok
          <length>40</length> | <length>many</length>   | ok
          """)
  void aMalformedFieldConcernsItsObjectAtMost(String element, String replacement, String status) {
    s.org.define(Describes.object("Contact", "003", "Phone:phone:40"));
    s.top.put("objects", "'*'");
    s.editReplies(xml -> xml.replace(element, replacement));

    assertThat(s.load().object("Contact").path("status").asText()).isEqualTo(status);
    s.assertMirrored(accounts);
  }

  @Test
  void elementsThatAreNewerThanTheStubsArePassedOverInEveryReply() {
    s.salesforce.keySet().retainAll(List.of("url"));
    s.salesforce.putAll(Map.of("username", Logins.USERNAME, "password", "a-password"));
    s.simulator.logins().allowPassword("a-password");
    accounts.putFormula("Day__c", "TODAY()");
    s.org.limitPages(5);
    s.tamper(
        (request, normal) ->
            request.operation().equals("composite")
                ? new Refusal("NOT_FOUND", "So that SOAP is asked for everything").replyTo(request)
                : normal
                    .get()
                    .edited(
                        xml ->
                            xml.replaceAll(
                                "<(soapenv:Header|limitInfo|result[^>]*|sobjects|fields|userInfo|deletedRecords|records[^>]*)>",
                                "$0<novelty><name>x</name></novelty>")));

    s.load();
    accounts.hardDelete(ids.get(0));
    s.sync().changes(deleted(1));
    assertThat(s.requests)
        .map(Request::operation)
        .contains("getDeleted", "getUpdated", "describeGlobal");
    s.assertMirrored(accounts);
  }

  @ParameterizedTest
  @CsvSource({
    "AuthSession, auto, true",
    "AuthSession, guard, false",
    "Visit__c, auto, false",
    "Visit__c, allow, true"
  })
  void rowsThatExpireInNumbersFollowWhereThatIsAllowed(
      String name, String setting, boolean follows) {
    OrgObject sessions =
        s.org.define(
            Describes.bare(name, "0Ak", "Id:id", "Name:string:9", "LastModifiedDate:datetime")
                .put("replicateable", false));
    List<String> all = s.insert(sessions, 120);
    s.top.put("objects", name);
    s.defaults.put("massDelete", setting);
    s.load();
    all.subList(0, 115).forEach(sessions::hardDelete);
    s.passDays(1);

    if (!follows) {
      s.run("sync").fails(Exit.PARTIAL, "have vanished", "massDelete: allow");
      assertThat(s.db.ids("sf_" + name.toLowerCase(Locale.ROOT))).hasSize(120);
      s.defaults.put("massDelete", "allow");
    }
    s.sync().changes(deleted(115));
    s.assertMirrored(sessions);
  }

  @Test
  void checkAndObjectsWarnOfQueriesThatCostMore() {
    Stream.of("Orders__dlm", "Clicks__dll", "Invoice__x")
        .forEach(name -> s.org.define(Describes.object(name, "a01")));
    s.top.put("objects", "'*'");

    assertThat(s.run("check").exits(Exit.OK).out())
        .containsPattern("warning .*Orders__dlm .*credits")
        .containsPattern("warning .*Clicks__dll .*credits")
        .containsPattern("warning .*Invoice__x .*callout")
        .doesNotContain("Account is costly");
    assertThat(s.run("objects").exits(Exit.OK).out())
        .containsPattern("Orders__dlm .*credits")
        .containsPattern("Invoice__x .*callout");
    assertThat(s.requests)
        .as("the listing itself spends none")
        .noneMatch(request -> request.soql().contains("__"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"soap", "bulk"})
  void aScopingRuleHidesNoRows(String api) {
    s.defaults.put("api", api);
    accounts.putOutOfScope(ids.get(0));
    s.load().changes(inserted(12));
    accounts.update(ids.get(0), Map.of("Name", "Edited"));
    s.sync().changes(updated(1));
    s.sync("--reconcile").changesNothing();
    s.assertMirrored(accounts);
  }

  @Test
  void aLoadThatBeganWithoutAScopeIsResumedWithOne() {
    List<String> command = TypicalRun.RESUMED_LOAD.setUp(s);
    s.org.object("Account").putOutOfScope(RecordIds.make("001", 0));
    assertThat(s.json("sync", "--dry-run").out())
        .contains("an interrupted load goes on", "USING SCOPE everything");
    s.json(command.get(0)).exits(Exit.OK);
    s.assertMirrored(s.org.object("Account"));
  }

  @Test
  void bulkColumnsAreMatchedByName() {
    s.salesforce.put("apiVersion", "49.0");
    s.defaults.put("api", "bulk");
    accounts.update(ids.get(0), Map.of("Amount__c", "7"));
    s.org.limitPages(5);
    s.tamper(
        (request, normal) -> {
          Response reply = normal.get();
          // A page that is read again is recognized by the Id, which is not its first column here.
          return request.operation().equals("bulk.results") && s.sent("bulk.results").size() == 2
              ? reply.header("Sforce-NumberOfRecords", "99")
              : reply;
        });

    assertThat(s.load().reads(12).warnings()).isEqualTo("[]");
    assertThat(s.sent("bulk.create")).hasSize(1);
    s.assertMirrored(accounts);
  }

  @Test
  void checkWarnsThatMasksWouldBeCopied() {
    accounts.putField(Describes.field("Card__c:encryptedstring:20"));
    accounts.update(ids.get(0), Map.of("Card__c", "1234"));
    assertThat(s.run("check").out()).doesNotContain("View Encrypted Data");

    s.org.permit("PermissionsViewEncryptedData", false);
    assertThat(s.run("check").exits(Exit.OK).out())
        .containsPattern("warning .*View Encrypted Data.*Account.Card__c");
    s.passHours(1);
    s.syncFinding("masked-field", "--create-missing");
    assertThat(s.db.value("sf_account", "card__c", ids.get(0))).isEqualTo("****");

    s.org.permit("PermissionsViewEncryptedData", true);
    s.passHours(1);
    s.sync();
    s.assertMirrored(accounts);
  }

  @Test
  void whatTheUserCannotSeeComesWithThePermissionToGrant() {
    s.top.put("objects", "Opportunity");
    s.run("init").fails(Exit.USAGE, "Salesforce API Integration permission set licence");
    s.account("fields: [Hidden__c]");
    s.run("init").fails(Exit.USAGE, "View All Fields");
  }
}
