package io.sfmirror.cli;

import static io.sfmirror.support.Count.inserted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.support.Exit;
import io.sfmirror.support.People;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Privacy settings that are wrong are refused, and those that may be get a warning. */
class PrivacyWarningsTest extends ScenarioTest {
  private People people;

  @BeforeEach
  void fillOrg() {
    people = new People(s, 1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {exclude: ['*.id']}                          | would hit Id
          {exclude: ['Contact.*']}                     | would hit Id
          {exclude: ['*.*Date*']}                      | would hit LastModifiedDate
          {hash: ['type:DateTime'], hashKey: some-key} | would hit SystemModstamp
          {exclude: [Birthdate]}                       | 'Birthdate' is not a privacy rule
          {exclude: [{type: email}]}                   | in quotes
          {hash: [Contact.Email]}                      | needs a hashKey
          {hash: [Contact.Email], hashKey: ' '}        | hashKey is blank
          {hash: [Contact.Email], hashKey: '${file:x}'} | x does not exist
          {allow: ['type:email']}                       | takes names such as
          {exlude: [Contact.Email]}                    | Did you mean exclude?
          """)
  void aMistakeIsRefusedBeforeAnythingIsRead(String privacy, String message) {
    s.top.put("privacy", privacy);
    s.run("sync", "--create-missing").fails(Exit.USAGE, "sfmirror.yaml:", message);
    assertThat(s.requests).isEmpty();
  }

  @Test
  void aRuleThatHitsTheWatermarkFieldIsRefused() {
    s.defaults.put("watermarkField", "Salary__c");
    people.protectAll();
    s.run("init").fails(Exit.USAGE, "would hit Contact.Salary__c");
  }

  @Test
  void aRuleThatMatchesNothingGetsAWarning() {
    people.protect("Contact.Birthday, '*.SSN*'", "'type:emial'");
    for (String output : List.of(s.load().err(), s.run("check").out())) {
      assertThat(output)
          .contains(
              "Contact.Birthday matches no field of any selected object. Did you mean"
                  + " Contact.Birthdate?",
              "Did you mean type:email?")
          .doesNotContain("SSN");
    }
  }

  @Test
  void anExemptionThatMatchesNothingGetsAWarningAndARuleThatReachesOnlyACopyDoesNot() {
    s.org.define(Describes.object("Case", "500", "ContactEmail:email:80"));
    s.top.put("objects", "[Case]");
    s.top.put("privacy", "{exclude: [Contact.Email], allow: [Case.ContactEmial]}");

    assertThat(s.load().err())
        .contains("privacy.allow names Case.ContactEmial", "Did you mean Case.ContactEmail?")
        .doesNotContain("matches no field");
  }

  @Test
  void aRuleForAnAddressCoversItsParts() {
    people.contacts.putField(Describes.field("MailingAddress:address"));
    people.contacts.putField(
        Describes.field("MailingCity:string:40").put("compoundFieldName", "MailingAddress"));
    people.protect("'type:address'", "");
    s.load();
    assertThat(s.db.columns("sf_contact")).contains("email").doesNotContain("mailingcity");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SSN__c | [{name: Contact, excludeFields: [Due__c]}]               | true
          Due__c | [{name: '*', excludeFields: [Due__c, SSN__c]}, Contact]  | true
          SSN__c | [{name: Contact, excludeFields: [Due__c, ssn__c]}]       | false
          SSN__c | [{name: Contact, fields: [Name]}]                        | false
          """)
  void aDroppedExclusionGetsAWarning(String byDefault, String objects, boolean warns) {
    s.defaults.put("excludeFields", byDefault);
    s.top.put("objects", objects);
    assertThat(s.load().err().contains("Contact copies SSN__c, although")).isEqualTo(warns);
  }

  @Test
  void aHiddenFieldIsClearedWithItsAddressOrWarnedOfIfItsTypeIsUnknown() {
    people.contacts.putField(
        Describes.field("MailingCity:string:40").put("compoundFieldName", "MailingAddress"));
    people.contacts.update(people.ids.get(0), Map.of("MailingCity", "Smallville"));
    s.load();
    Stream.of("MailingCity", "Email").forEach(people.contacts::hideField);
    s.defaults.put("accept", "stale-column");
    s.sync();
    // As the first release noted it.
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'hidden:email', 'hidden')");

    people.protect("Contact.MailingAddress", "'type:email'");
    assertThat(s.sync().warnings()).contains("Privacy rules for types do not reach Email");
    assertThat(s.db.everything()).doesNotContain("Smallville");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anErrorOfUpkeepThatQuotedAValueLeavesTheCheckpoint(boolean erases) {
    s.load();
    s.db.execute("CREATE UNIQUE INDEX [mine] ON {sf_contact} ([email])");
    String twin = people.contacts.insert(People.valuesOf(0));
    people.contacts.changeSilently(twin, Map.of("SystemModstamp", "2026-01-01T00:00:00.000Z"));
    s.json("sync", "--reconcile").exits(Exit.PARTIAL);
    assertThat(s.db.value("SELECT [state] FROM {sfmirror_checkpoints}")).contains(People.email(0));

    if (erases) {
      s.run("erase", "Contact", people.ids.get(0), twin).exits(Exit.OK);
    } else {
      people.protectAll();
    }
    s.json("sync");
    people.assertNoTraceIn(s.db.everything());
  }

  @ParameterizedTest
  @ValueSource(strings = {"[Account]", "[{name: Contact, table: people}]"})
  void aTableThatTheRulesDoNotReachIsNamedUntilItIsDropped(String objects) {
    s.load();
    s.accounts();
    s.top.put("objects", objects);
    people.protectAll();
    assertThat(s.load().err()).contains("The privacy rules do not reach sf_contact");
    assertThat(s.run("check").out()).contains("The privacy rules do not reach sf_contact");
    s.db.execute("DROP TABLE {sf_contact}");
    assertThat(s.sync().err()).doesNotContain("do not reach");
  }

  @Test
  void aShortKeyGetsAWarning() {
    people.protectAll();
    assertThat(s.load().err()).doesNotContain("hashKey");
    s.write("secrets/hash-key", "hunter22");
    assertThat(s.syncFinding("new-hash-key").err())
        .contains("hashKey is short")
        .doesNotContain("hunter22");
  }

  @Test
  void checkReportsAMissingKeyBesideATableThatIsThere() {
    s.load();
    s.top.put("privacy", "{hash: [Contact.Email]}");
    assertThat(s.run("check").exits(Exit.USAGE).toString())
        .contains("needs a hashKey")
        .doesNotContain("bug");
  }

  @Test
  void aDatabaseErrorThatQuotedAValueLeavesTheHistory() {
    s.load();
    s.db.execute("CREATE UNIQUE INDEX [mine] ON {sf_contact} ([email])");
    people.contacts.insert(People.valuesOf(0));
    s.json("sync").exits(Exit.PARTIAL);
    assertThat(s.db.column("SELECT [error] FROM {sfmirror_runs}").toString())
        .contains(People.email(0));

    people.protectAll();
    s.json("sync").exits(Exit.PARTIAL);
    people.assertNoTraceIn(s.db.everything());
  }

  @Test
  void aSecretFileWorksInAnyValueAndIsMasked() {
    s.write(
        "secrets/client",
        "\uFEFF" + s.salesforce.put("clientSecret", "${file:secrets/client}") + "\r\n");
    s.write("secrets/name", "Somebody Famous\n");
    s.defaults.put("where", "Name != '${file:secrets/name}' AND Name != '${file:missing:-x}'");
    s.load().changes(inserted(1));
    assertThat(s.requests)
        .anyMatch(
            request -> request.soql().contains("(Name != 'Somebody Famous' AND Name != 'x')"));

    s.run("sync", "--verbose");
    s.run("sync", "--dry-run");
    s.sync("--dry-run");
    assertThat(s.printed + s.db.column("SELECT [soql_filter] FROM {sfmirror_runs}").toString())
        .contains("Name != '***'")
        .doesNotContain("Famous");
  }

  @Test
  void commandsThatReadNoRowsNeedNoKey() throws IOException {
    people.protectAll();
    s.load();
    Files.delete(folder.resolve("secrets/hash-key"));
    s.run("status").exits(Exit.OK);
    s.run("erase", "Contact", people.ids.get(0)).exits(Exit.OK);
  }

  @Test
  void eraseRefusesWhatItCannotBeSureOf() {
    s.load();
    String id = people.ids.get(0);
    s.run("erase", "Contcat", id).fails(Exit.USAGE, "Did you mean Contact?");
    s.run("erase", "Contact", id, "003' OR 1=1").fails(Exit.USAGE, "is not an Id");
    s.run("erase", "Contact").fails(Exit.USAGE, "ID");
    s.run("erase", "Contact", id, "001000000000001")
        .fails(Exit.USAGE, "begin with 003, unlike 001000000000001AAA");
    assertThat(s.db.ids("sf_contact")).containsExactly(id);
    assertThat(s.run("erase", "Contact", "003000000000009").exits(Exit.OK).err())
        .contains("Not in sf_contact");
  }
}
