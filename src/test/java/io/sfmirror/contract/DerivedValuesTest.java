package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.support.Clinic;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Count;
import io.sfmirror.support.Exit;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Values that derive from a protected field are protected too: as they arrive, and where they are
 * stored already.
 */
class DerivedValuesTest extends ContractTest {
  // The ends of a checkpoint that older versions did not write.
  private static final String SECTIONS = ",\"sections\":true";
  private static final String NEWER_THAN_RELEASE = ",\"problemsNoted\":true" + SECTIONS;

  private static final String RULES = "exclude: ['*.SSN*'], hash: [Contact.Email, Contact.Name]";

  private Clinic clinic;
  private String contact;
  private String person;
  private String company;
  private String complaint;
  private String ofEmail;
  private String ofSsn;
  private String ofTitle;

  @BeforeEach
  void fillOrg() {
    clinic = new Clinic(s);
    person =
        clinic.accounts.insert(
            Map.of(
                "Name",
                "Ann Secret",
                "LastName",
                "Secret",
                "IsPersonAccount",
                "true",
                "PersonEmail",
                "ann@Secret",
                "SSN__pc",
                "Secret-1"));
    company = clinic.accounts.insert(Map.of("Name", "Acme", "IsPersonAccount", "false"));
    contact =
        clinic.contacts.insert(
            Map.of(
                "Name",
                "Ann Secret",
                "Email",
                "ann@Secret",
                "SSN__c",
                "Secret-1",
                "Title",
                "Boss"));
    complaint = clinic.cases.insert(Map.of("ContactId", contact, "Subject", "Late"));
    ofEmail = clinic.track(contact, "Email", "old@Secret", "ann@Secret");
    ofSsn = clinic.track(contact, "SSN__c", "Secret-0", "Secret-1");
    clinic.track(contact, "SSN_Of_A_Hidden_Field__c", "Secret-2", "Secret-3");
    ofTitle = clinic.track(contact, "Title", "Clerk", "Boss");
    s.defaults.put("history", "true");
  }

  private void assertProtected() {
    assertThat(s.db.everything() + s.printed).doesNotContain("Secret");
    assertThat(s.db.value("sf_account", "name", person))
        .isEqualTo(Clinic.hash("Ann Secret"))
        .isEqualTo(s.db.value("sf_contact", "name", contact));
    assertThat(s.db.value("sf_account", "name", company)).isEqualTo("Acme");
    assertThat(s.db.value("sf_case", "contactemail", complaint))
        .isEqualTo(Clinic.hash("ann@Secret"));
    assertThat(Stream.of(ofEmail, ofSsn, ofTitle).map(clinic::oldValue))
        .containsExactly(Clinic.hash("old@Secret"), null, "Clerk");
    assertThat(s.db.value("sf_contacthistory_versions", "oldvalue", ofEmail))
        .isEqualTo(Clinic.hash("old@Secret"));
  }

  @ParameterizedTest
  @CsvSource({"false, soap", "false, bulk", "true, soap"})
  void everyCopyIsProtectedAndEveryOtherRowKeepsItsValue(boolean wasLoadedBefore, String api) {
    s.defaults.put("api", api);
    if (wasLoadedBefore) {
      s.load();
    }
    clinic.privacy(RULES);

    s.load();

    assertProtected();
    s.passDays(1);
    assertThat(s.sync().json().findValuesAsText("updated")).containsOnly("0");
    s.json("verify", "--deep").exits(Exit.OK);
    assertProtected();
  }

  @Test
  void theFieldThatTellsTheRowsApartIsReadAlthoughTheConfigLeavesItOut() {
    s.top.put("objects", "[{name: Account, fields: [Name]}]");
    s.load();
    clinic.accounts.update(person, Map.of("Name", "Ann B. Secret"));
    clinic.accounts.update(company, Map.of("Name", "Acme Inc."));
    s.passHours(1);
    s.sync();
    clinic.privacy(RULES);

    // The first run has to read it, before it can tell the rows apart.
    s.syncFinding("derived-values");
    s.sync();

    assertThat(s.db.column("SELECT [name] FROM {sf_account_versions}"))
        .containsExactlyInAnyOrder(
            "Acme", "Acme Inc.", Clinic.hash("Ann Secret"), Clinic.hash("Ann B. Secret"));
    assertThat(s.db.everything()).doesNotContain("Secret");
  }

  @Test
  void aFormulaThatAnAdminAddsOrEditsLaterIsProtectedThoughItsParentIsNotReplicated() {
    clinic.contacts.putFormula("Note__c", "Title");
    clinic.cases.putFormula("Edited__c", "Contact.Note__c");
    s.top.put("objects", "[{name: Case, formulaRefresh: off}]");
    clinic.privacy(RULES);
    s.load();
    s.sync();
    assertThat(s.db.value("sf_case", "edited__c", complaint)).isEqualTo("Boss");
    s.passHours(1);

    clinic.contacts.putFormula("Note__c", "SSN__c & Title");
    clinic.cases.update(complaint, Map.of("Subject", "Later"));
    s.sync().changes(Count.updated(1));
    s.passHours(1);
    clinic.cases.putFormula("Added__c", "Contact.SSN__c & '!'");
    s.sync();

    assertThat(s.db.everything()).doesNotContain("Secret");
    assertThat(s.db.columns("sf_case")).doesNotContain("added__c");
  }

  @Test
  void rowsGetTheirValuesBackOnceTheLiftingIsAccepted() {
    clinic.privacy(RULES);
    s.load();
    s.top.remove("privacy");

    assertThat(s.json("sync").exits(Exit.PARTIAL).problems())
        .hasSize(4)
        .containsOnly("lifted-protection");
    assertProtected();

    s.json("accept", "*").exits(Exit.OK);
    s.sync();
    Stream.of(clinic.accounts, clinic.contacts, clinic.history, clinic.cases)
        .forEach(s::assertMirrored);
  }

  @Test
  void aRuleThatGrowsToTheWholeColumnHashesNoRowTwice() {
    clinic.privacy("hash: [Contact.Name]");
    s.load();

    clinic.privacy("hash: [Contact.Name, Account.Name]");
    s.sync();

    assertThat(s.db.column("SELECT [name] FROM {sf_account_versions}"))
        .containsExactlyInAnyOrder(Clinic.hash("Ann Secret"), Clinic.hash("Acme"));
  }

  @ParameterizedTest
  @ValueSource(strings = {NEWER_THAN_RELEASE, SECTIONS})
  void whatAnEarlierReleaseHasStoredWaitsForAcceptAndGetsNoCompany(String marks) {
    s.load();
    // As an earlier release wrote them.
    removeFromCheckpoints(marks);
    clinic.privacy(RULES);
    String other = clinic.contacts.insert(Map.of("Email", "bob@Later"));
    clinic.cases.insert(Map.of("ContactId", other));
    clinic.track(other, "SSN__c", "Later-0", "Later-1");
    clinic.accounts.insert(
        Map.of("Name", "Bob Later", "IsPersonAccount", "true", "PersonEmail", "bob@Later"));

    for (int day = 0; day < 2; day++) {
      assertThat(s.json("sync").exits(Exit.PARTIAL).problems())
          .hasSize(3)
          .containsOnly("derived-values");
      s.passDays(1);
    }

    assertThat(s.db.everything()).doesNotContain("Later");
    assertThat(
            List.of(
                clinic.oldValue(ofSsn),
                s.db.value("sf_case", "contactemail", complaint),
                s.db.value("sf_account", "name", person)))
        .containsExactly("Secret-0", "ann@Secret", "Ann Secret");
    assertThat(s.run("status", "--strict").exits(Exit.PARTIAL).toString())
        .contains("derived-values");

    s.json("accept", "*", "--kind", "derived-values").exits(Exit.OK);
    s.sync();
    assertProtected();
    assertThat(s.db.column("SELECT [contactemail] FROM {sf_case}"))
        .contains(Clinic.hash("bob@Later"));
  }

  @Test
  void anExemptionEndsTheHoldAndTheColumnCatchesUp() {
    s.top.put("objects", "[Case]");
    s.load();
    removeFromCheckpoints(NEWER_THAN_RELEASE);
    clinic.privacy(RULES);
    clinic.cases.insert(Map.of("ContactId", contact));
    s.syncFinding("derived-values");

    clinic.privacy(RULES + ", allow: [Case.ContactEmail]");
    s.sync();

    s.assertMirrored(clinic.cases);
  }

  @Test
  void aLostPermissionDestroysNoCompanysName() {
    s.top.put("objects", "[{name: Account, accept: stale-column}]");
    clinic.privacy("exclude: [Contact.Name]");
    s.load();

    clinic.accounts.hideField("IsPersonAccount");
    clinic.accounts.update(person, Map.of("Phone", "1"));
    s.syncFinding("derived-values");
    assertThat(s.db.everything()).contains("Acme").doesNotContain("Ann Secret");

    s.passHours(1);
    clinic.accounts.putField(Describes.field("IsPersonAccount:boolean"));
    s.sync();
    assertThat(s.db.column("SELECT [name] FROM {sf_account}"))
        .containsExactlyInAnyOrder("Acme", null);
  }

  @Test
  void aRuleForAccountsReachesContactsThoughTheirPersonFlagIsHidden() {
    clinic.contacts.hideField("IsPersonAccount");
    s.top.put("objects", "[Contact]");
    clinic.privacy("exclude: [Account.PersonEmail]");

    s.load();

    assertThat(s.db.ids("sf_contact")).isNotEmpty();
    assertThat(s.db.everything()).doesNotContain("ann@Secret");
  }

  @Test
  void aRowThatWasKeptBeforeThePersonFlagWasCopiedCountsAsAPersons() {
    s.defaults.put("deletes", "ignore");
    s.defaults.put("history", "true");
    s.top.put("objects", "[{name: Account, fields: [Name]}]");
    s.load();
    clinic.accounts.delete(person);
    s.top.put("objects", "[{name: Account, fields: [Name, IsPersonAccount]}]");
    s.passHours(1);
    s.sync();
    assertThat(s.db.value("sf_account", "name", person)).isEqualTo("Ann Secret");

    clinic.privacy("exclude: [Contact.Name]");
    s.sync();

    assertThat(s.db.everything()).contains("Acme").doesNotContain("Ann Secret");
  }

  @Test
  void noCompanyLosesItsNameWhileThePersonFlagIsBackFilled() {
    s.top.put("objects", "[Account]");
    clinic.privacy("exclude: [Contact.Name]");
    // A comparison of values would bring a lost name back.
    s.defaults.put("deepReconcile", "off");
    // A later change, so that the next sync does not read the company's row anyway.
    s.passHours(1);
    clinic.accounts.update(person, Map.of("Phone", "1"));
    s.load();
    s.db.execute("ALTER TABLE {sf_account} DROP COLUMN [ispersonaccount]");
    s.passDays(2);

    s.sync();

    assertThat(s.db.column("SELECT [name] FROM {sf_account}"))
        .containsExactlyInAnyOrder("Acme", null);
  }

  @Test
  void aStoredFormulaThatReadsAHiddenOneIsHeldWhenARuleComes() {
    clinic.contacts.putFormula("Masked__c", "SSN__c");
    clinic.cases.putFormula("Shown__c", "Contact.Masked__c");
    clinic.contacts.hideField("Masked__c");
    s.top.put("objects", "[Case]");
    s.load();
    clinic.privacy("exclude: ['*.SSN*']");

    s.json("sync").hasProblem("derived-values", "Shown__c", "cannot see");
    s.accept("Case", "derived-values");
    s.sync();

    assertThat(s.db.everything()).doesNotContain("Secret-1");
  }

  @Test
  void thePastValuesOfAFormulaThatComesToReadAProtectedFieldAreHeld() {
    clinic.contacts.putFormula("Note__c", "Title");
    s.top.put("objects", "[Contact]");
    clinic.privacy(RULES);
    s.load();

    clinic.contacts.putFormula("Note__c", "SSN__c & Title");
    s.syncFinding("derived-values");
    s.syncFinding("derived-values", "--full");

    assertThat(s.db.value("sf_contact_versions", "note__c", contact)).isEqualTo("Boss");
    assertThat(s.db.everything()).doesNotContain("Secret");
  }

  private void removeFromCheckpoints(String text) {
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], '" + text + "', '')");
  }
}
