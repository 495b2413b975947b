package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Clinic;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Count;
import io.sfmirror.support.Exit;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that an admin renames, retypes or adds exposes a protected value. */
class RenamesTest extends ContractTest {
  private Clinic clinic;
  private String contact;

  @BeforeEach
  void fillOrg() {
    clinic = new Clinic(s);
    contact =
        clinic.contacts.insert(Map.of("Name", "Ann", "SSN__c", "Secret-1", "Email", "ann@Secret"));
    clinic.privacy("exclude: ['*.SSN*'], hash: ['type:email']");
    s.top.put("objects", "[Contact]");
  }

  private void assertNoSecret() {
    assertThat(s.db.everything() + s.printed).doesNotContain("Secret");
  }

  @Test
  void aRenamedFieldWaitsWhileTheOthersGoOnUntilItHasARule() {
    s.load();
    clinic.contacts.renameField("SSN__c", "Reference__c");
    clinic.contacts.update(contact, Map.of("Title", "Boss"));

    assertThat(s.run("check").out()).contains("new-field");
    s.json("sync")
        .exits(Exit.PARTIAL)
        .hasProblem("new-field", "Reference__c", "SSN__c")
        .changes(Count.updated(1));
    s.passDays(2);
    s.syncFinding("new-field", "--full");
    s.json("verify", "--deep").hasProblem("new-field");
    s.init("--drop");
    s.syncFinding("new-field");
    s.db.execute("DELETE FROM {sfmirror_checkpoints}");
    s.syncFinding("new-field");
    assertNoSecret();

    clinic.privacy("hash: ['type:email', Contact.Reference__c]");
    s.sync();
    assertThat(s.db.value("sf_contact", "reference__c", contact))
        .isEqualTo(Clinic.hash("Secret-1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"accept", "allow"})
  void aNewFieldThatLooksPersonalWaitsAndIsBackFilledOnceItIsLetThrough(String how) {
    s.load();
    Stream.of("Passport_Number__c:string:20", "Region__c:string:20")
        .map(Describes::field)
        .forEach(clinic.contacts::putField);
    clinic.contacts.changeSilently(
        contact, Map.of("Passport_Number__c", "X123", "Region__c", "North"));

    s.syncFinding("new-field");
    assertThat(s.db.everything()).contains("North").doesNotContain("X123");

    if (how.equals("accept")) {
      s.accept("Contact", "new-field");
    } else {
      clinic.privacy(
          "exclude: ['*.SSN*'], hash: ['type:email'], allow: [Contact.Passport_Number__c]");
    }
    s.sync();
    s.sync();
    assertThat(s.db.value("sf_contact", "passport_number__c", contact)).isEqualTo("X123");
    assertThat(s.json("status", "--strict").exits(Exit.OK).kinds("acceptedProblems")).isEmpty();
  }

  @Test
  void withoutRulesNoFieldWaits() {
    s.top.remove("privacy");
    s.load();
    clinic.contacts.putField(Describes.field("Passport_Number__c:string:20"));

    s.sync();

    s.assertMirrored(clinic.contacts);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"while it is hidden", "to make way for a new one", "to the name of a deleted one"})
  void aRenameIsNoticedWhenItIsDisguised(String how) {
    s.load();
    JsonNode field = Describes.field("SSN__c:string:11");
    if (how.contains("hidden")) {
      clinic.contacts.hideField("SSN__c");
      s.sync();
      s.passHours(1);
      clinic.contacts.putField(Describes.field("Region__c:string:20"));
      s.sync();
      s.passHours(1);
      clinic.contacts.putField(field);
    }
    clinic.contacts.renameField("SSN__c", how.contains("deleted") ? "Title" : "Reference__c");
    if (how.contains("make way")) {
      clinic.contacts.putField(field);
    }

    s.syncFinding("new-field");

    assertNoSecret();
  }

  @Test
  void theHistoryAndTheFormulasOfARenamedFieldWaitTooThoughItsObjectIsNotReplicated() {
    String ofTitle = clinic.track(contact, "Title", "Clerk", "Boss");
    clinic.cases.insert(Map.of("ContactId", contact));
    clinic.cases.putFormula("Copy__c", "Contact.SSN__c");
    s.top.put("objects", "[ContactHistory, Case]");
    s.load();
    s.sync();
    s.passHours(1);

    clinic.contacts.renameField("SSN__c", "Reference__c");
    clinic.cases.putFormula("Copy__c", "Contact.Reference__c");
    String renamed = clinic.track(contact, "Reference__c", "Secret-0", "Secret-1");

    assertThat(s.json("sync").exits(Exit.PARTIAL).problems())
        .containsExactly("new-field", "lifted-protection");
    s.json("sync", "--full").exits(Exit.PARTIAL);
    assertNoSecret();
    assertThat(clinic.oldValue(ofTitle)).isEqualTo("Clerk");

    s.accept("ContactHistory", "new-field");
    s.json("sync");
    assertThat(clinic.oldValue(renamed)).isEqualTo("Secret-0");
  }

  @Test
  void aNewFormulaOnAFieldThatWaitsOrStaysProtectedWaitsToo() {
    clinic.cases.insert(Map.of("ContactId", contact));
    s.top.put("objects", "[Contact, Case]");
    clinic.contacts.putField(Describes.field("Work__c:email:80"));
    clinic.contacts.update(contact, Map.of("Work__c", "work@Secret"));
    s.load();

    clinic.contacts.renameField("SSN__c", "Reference__c");
    clinic.contacts.putField(Describes.field("Work__c:string:80"));
    clinic.cases.putFormula("One__c", "Contact.Reference__c");
    clinic.cases.putFormula("Two__c", "Contact.Work__c");

    assertThat(s.json("sync").exits(Exit.PARTIAL).object("Case").path("error").asText())
        .contains("new-field", "One__c", "Two__c");
    assertNoSecret();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFieldThatTakesOverTheNameOfOneWithItsDefinitionWaits(boolean swaps) {
    clinic.contacts.putField(Describes.field("Code__c:string:11"));
    s.load();

    clinic.contacts.renameField("Code__c", "Spare__c");
    clinic.contacts.renameField("SSN__c", "Code__c");
    if (swaps) {
      clinic.contacts.renameField("Spare__c", "SSN__c");
    } else {
      clinic.contacts.hideField("Spare__c");
    }

    s.syncFinding("new-field", "--full");
    s.syncFinding("new-field", "--full");
    assertNoSecret();
  }

  @ParameterizedTest
  @ValueSource(strings = {"is renamed", "is hidden for a while", "goes to another table"})
  void aFieldThatWaitsGoesOnWaitingWhenIt(String what) {
    s.load();
    clinic.contacts.putField(Describes.field("Passport__c:string:20"));
    clinic.contacts.changeSilently(contact, Map.of("Passport__c", "Secret"));
    s.syncFinding("new-field");
    s.passHours(1);
    clinic.contacts.renameField("Passport__c", "Doc__c");
    clinic.contacts.putField(Describes.field("Doc__c:string:30"));
    s.syncFinding("new-field");
    s.passHours(1);

    if (what.contains("hidden")) {
      clinic.contacts.hideField("Doc__c");
      s.sync();
      s.passHours(1);
      clinic.contacts.putField(Describes.field("Doc__c:string:40"));
    } else if (what.contains("table")) {
      s.top.put("objects", "[{name: Contact, table: people}]");
    }

    s.syncFinding("new-field", "--create-missing");
    s.syncFinding("new-field", "--full");
    assertNoSecret();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Social_Security__c", "Reference__c"})
  void aNewFormulaOnARenamedFieldWaitsThoughThatObjectIsNotReplicated(String name) {
    clinic.cases.insert(Map.of("ContactId", contact));
    s.top.put("objects", "[Case]");
    String rule = name.startsWith("Social") ? "'*.SSN*'" : "Contact.SSN__c";
    clinic.privacy("exclude: [" + rule + "], hash: ['type:email']");
    s.load();

    clinic.contacts.renameField("SSN__c", name);
    clinic.cases.putFormula("Copy__c", "Contact." + name);

    s.syncFinding("new-field");
    assertNoSecret();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Contact", "Case", "ContactHistory"})
  void aFieldThatWasRenamedBeforeTheFirstSyncWaits(String object) {
    clinic.privacy("exclude: [Contact.SSN__c], hash: ['type:email']");
    clinic.contacts.renameField("SSN__c", "Reference__c");
    clinic.cases.putFormula("Copy__c", "Contact.Reference__c");
    clinic.cases.insert(Map.of("ContactId", contact));
    clinic.track(contact, "Reference__c", "Secret-0", "Secret-1");
    s.top.put("objects", "[" + object + "]");

    s.json("sync", "--create-missing")
        .exits(Exit.PARTIAL)
        .hasProblem("new-field", "Reference__c", "the rule Contact.SSN__c");
    s.passHours(1);
    s.syncFinding("new-field", "--full");
    assertNoSecret();

    s.accept(object, "new-field");
    s.sync();
    assertThat(s.db.everything()).contains("Secret-1");
  }

  @Test
  void aRenamedObjectIsKnownByItsIdsWhenAnotherTakesItsName() {
    OrgObject patients = s.org.define(Describes.object("Patient__c", "a01", "Code__c:string:9"));
    patients.insert(Map.of("Code__c", "Secret"));
    s.top.put("objects", "['*__c']");
    clinic.privacy("exclude: [Patient__c.Code__c]");
    s.load();

    patients.rename("Client__c");
    s.org.define(Describes.object("Patient__c", "a02", "Code__c:string:9"));

    s.syncFinding("new-field", "--create-missing");
    assertNoSecret();
  }

  @Test
  void aChangeOfLetterCaseHashesNothingTwice() {
    s.defaults.put("history", "true");
    clinic.privacy("hash: ['*.SSN*']");
    s.load();

    clinic.contacts.renameField("SSN__c", "Ssn__c");
    s.sync();
    s.passDays(1);
    s.sync();

    assertThat(
            s.db.column(
                "SELECT [ssn__c] FROM {sf_contact} UNION ALL SELECT [ssn__c] FROM"
                    + " {sf_contact_versions}"))
        .hasSize(2)
        .containsOnly(Clinic.hash("Secret-1"));
  }

  @ParameterizedTest
  @CsvSource({
    "Patient__c.Code__c, Code__c",
    "Pat*.Code__c, Code__c",
    "Patient__c.Code__c, Other__c"
  })
  void aRenamedObjectGetsNeitherItsProtectedValuesNorItsErasedRecords(
      String rule, String newFieldName) {
    skipOnBabelfish("misreads a LIKE pattern that has an escape right after a wildcard");
    OrgObject patients =
        s.org.define(Describes.object("Patient__c", "a01", "Name:string:80", "Code__c:string:9"));
    String erased = patients.insert(Map.of("Name", "Secret patient"));
    String kept = patients.insert(Map.of("Name", "Bob", "Code__c", "Secret"));
    s.top.put("objects", "['*__c']");
    s.top.put("newObjects", "create");
    s.defaults.put("accept", "hidden-object");
    clinic.privacy("exclude: ['" + rule + "']");
    s.load();
    s.json("erase", "Patient__c", erased).exits(Exit.OK);

    patients.rename("Client__c");
    if (!newFieldName.equals("Code__c")) {
      patients.renameField("Code__c", newFieldName);
    }
    s.syncFinding("new-field");
    s.syncFinding("new-field", "--full");

    assertThat(s.db.ids("sf_client__c")).containsExactly(kept);
    assertNoSecret();

    s.json("erase", "Client__c", kept).exits(Exit.OK);
    assertThat(s.db.everything()).as("the table of its former name too").doesNotContain("Bob");
    s.json("erase", "--undo", "Client__c", erased).exits(Exit.OK);
    s.json("sync");
    assertThat(s.db.ids("sf_client__c")).containsExactly(erased);
  }
}
