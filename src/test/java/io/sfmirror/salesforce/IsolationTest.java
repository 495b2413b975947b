package io.sfmirror.salesforce;

import static io.sfmirror.support.Count.inserted;
import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.simulator.Response;
import io.sfmirror.simulator.SampleOrg;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fault about one object, or one API, neither stops the rest nor passes for success. */
class IsolationTest extends ScenarioTest {
  private OrgObject accounts;
  private OrgObject contacts;

  @BeforeEach
  void fillOrg() {
    accounts = s.accounts();
    contacts = s.org.define(Describes.object("Contact", "003", "Name:string:20"));
    s.top.put("objects", "'*'");
    s.defaults.put("reconcile", "off");
    s.insert(accounts, 1);
    s.load();
    s.insert(accounts, 1);
    s.insert(contacts, 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UNKNOWN_EXCEPTION", "TXN_SECURITY_METERING_ERROR"})
  void aFaultOnOneDescribeFailsThatObject(String code) {
    accounts.putField(Describes.field("Added__c:int"));
    contacts.putField(Describes.field("Added__c:int"));
    s.refuse(
        request ->
            request.operation().equals("describeSObjects") && request.body().contains("Account"),
        code,
        "Injected");
    assertThat(s.json("sync").fails(Exit.PARTIAL, code).json().findValuesAsText("status"))
        .containsExactly("failed", "ok");
    s.assertMirrored(contacts);
  }

  @Test
  void aProxysPageOnADescribeFailsTheRun() {
    s.passDays(1);
    s.on(
        first("describeSObjects"),
        (request, normal) -> new Response(403, "text/html", new byte[0]));
    s.run("sync").fails(Exit.SALESFORCE, "HTTP 403");
  }

  @Test
  void anotherObjectTellsWhichTransactionsHaveEnded() {
    Org.Transaction slow = s.org.begin();
    s.refuse(
        request -> request.operation().equals("getUpdated") && request.body().contains("Account"),
        "UNKNOWN_EXCEPTION",
        "Injected");
    assertThat(s.load().err()).doesNotContain("did not say");
    assertThat(s.sent("getUpdated")).anyMatch(request -> request.body().contains("Contact"));
    // Without an answer the window would have stayed at 09:50.
    assertALateRowIsReadFromTheStartOf(slow);
    s.assertMirrored(contacts);
  }

  @Test
  void whenNoneTellsTheWindowStaysOpen() {
    Org.Transaction slow = s.org.begin();
    s.load();
    s.refuse(every("getUpdated"), "QUERY_TIMEOUT", "Injected");
    assertThat(s.load().err()).contains("did not say which transactions have ended");
    s.endFault();
    assertALateRowIsReadFromTheStartOf(slow);
  }

  private void assertALateRowIsReadFromTheStartOf(Org.Transaction beganAtEleven) {
    beganAtEleven.commit(() -> s.insert(accounts, 1));
    assertThat(s.sync().changes(inserted(1)).text("windowStart")).isEqualTo("2026-03-04T11:00:00Z");
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void aSessionThatOnlyRestRefusesIsUsedOverSoap() {
    s.defaults.put("api", "bulk");
    s.refuse(
        request -> request.uri().getPath().startsWith("/services/data"),
        "INVALID_SESSION_ID",
        "This session is not valid for use with the REST API");
    assertThat(s.sync().changes(inserted(1)).warnings())
        .contains("Read over SOAP", "not valid for use with the REST API");
    assertThat(s.queries(accounts, "queryAll")).hasSize(1);
    s.assertReadOnlyChanges(accounts);
    s.assertMirrored(accounts);
  }

  @Test
  void anObjectThatCanNoLongerBeReadIsNotSkippedInSilence() {
    accounts.with(OrgObject.Quirk.NEEDS_FILTER);
    s.syncFinding("hidden-object");
    s.json("status").hasProblem("hidden-object", "sf_account is no longer kept up to date");
    s.db.execute("DROP TABLE {sf_account}");
    assertThat(s.sync().warnings()).isEqualTo("[]");
    s.run("status", "--max-lag", "1h").exits(Exit.OK);
  }

  @Test
  void statusKnowsOfObjectsThatHaveNoTable() {
    s.org.define(Describes.object("Lead", "00Q"));
    s.db.execute("DROP TABLE {sf_contact}");
    assertThat(s.json("status", "--max-lag", "1h").exits(Exit.OK).json().findValuesAsText("name"))
        .containsExactly("Account");
    s.run("sync").fails(Exit.USAGE, "sf_lead", "sf_contact");
    assertThat(
            s.json("status", "--max-lag", "1h")
                .exits(Exit.PARTIAL)
                .json()
                .findValuesAsText("status"))
        .containsExactly("ok", "failed", "failed");
  }

  @Test
  void aFaultOnEveryDescribeIsAnOutageAndCostsFewCalls() {
    new SampleOrg(s.org, 60, 0);
    s.refuse(every("describeSObjects"), "UNKNOWN_EXCEPTION", "Injected");
    s.run("sync").fails(Exit.SALESFORCE, "UNKNOWN_EXCEPTION");
    assertThat(s.sent("describeSObjects")).hasSizeLessThan(20);
  }

  @Test
  void anotherOrgIsRefusedEvenIfItSharesNoObject() {
    s.org.define(Describes.object("Ours__c", "a01"));
    s.top.put("objects", "'*__c'");
    s.load();
    s.org.changeId("00D000000000002EAA");
    s.org.define(Describes.object("Theirs__c", "a02"));
    s.editReplies(xml -> xml.replace("<name>Ours__c</name>", "<name>Other</name>"));
    s.run("sync", "--create-missing").fails(Exit.SALESFORCE, "--accept-org");
    s.run("init", "--drop").fails(Exit.SALESFORCE, "--accept-org");
    s.syncFinding("hidden-object", "--create-missing", "--accept-org", "00D000000000002");
    s.accept("Ours__c", "hidden-object");
    s.sync();
  }
}
