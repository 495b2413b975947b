package io.sfmirror.privacy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Clinic;
import io.sfmirror.support.Exit;
import io.sfmirror.support.ScenarioTest;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which fields a rule reaches, as {@code sfmirror fields} tells it. */
class ReachTest extends ScenarioTest {
  private Clinic clinic;

  @BeforeEach
  void fillOrg() {
    clinic = new Clinic(s);
    clinic.contacts.putFormula("Copy__c", " ( SSN__c ) /* Email */");
    clinic.contacts.putFormula("Deep__c", "Copy__c & '!'");
    clinic.contacts.putFormula("Quoted__c", "'SSN__c' & Title");
    clinic.cases.putFormula("OfParent__c", "Contact.Copy__c");
    clinic.cases.putFormula("OfGrandparent__c", "Contact.Account.Phone");
    s.org.define(
        Describes.object(
            "EmailMessage",
            "02s",
            "FromAddress:email:1000",
            "ToAddress:string:4000",
            "CcAddress:string:4000",
            "Headers:textarea:32000",
            "Subject:string:3000"));
    OrgObject lead =
        s.org.define(
            Describes.object(
                "Lead", "00Q", "Address:address", "Title:string:9", "Latitude:double"));
    Stream.of("Street", "State", "StateCode")
        .forEach(
            part ->
                lead.putField(
                    Describes.field(part + ":string:80").put("compoundFieldName", "Address")));
    OrgObject deal = s.org.define(Describes.object("Deal__c", "a01", "Size__c:int"));
    deal.putFormula("OfHidden__c", "Hidden__c");
    deal.putFormula("OfUser__c", "$User.Email");
  }

  private List<String> protectedFields(String object) {
    List<String> found = new ArrayList<>();
    for (JsonNode field : s.json("fields", object).exits(Exit.OK).first().path("fields")) {
      for (JsonNode rule : field.path("privacy")) {
        String rows =
            rule.path("rows").isNull()
                ? ""
                : "@"
                    + rule.path("rows")
                        .asText()
                        .replaceFirst("^Field is |^IsPersonAccount is ", "")
                        .replace(" is ", "=");
        if (!field.path("name").asText().equals("NewValue")) {
          found.add(
              (rule.path("treatment").asText().equals("hashed") ? "#" : "-")
                  + field.path("name").asText()
                  + rows);
        }
      }
    }
    return found;
  }

  /**
   * A field is written with - if it is excluded and # if it is hashed, and with @ if only in some
   * rows.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          exclude: [Contact.Birthdate], hash: [Contact.Email] | Account | -PersonBirthdate #PersonEmail
          hash: [Contact.Email]                     | Case | #ContactEmail
          hash: [Contact.Email], allow: [Case.*]    | Case |
          exclude: [Contact.Email], hash: ['type:email'] | Account | -PersonEmail
          exclude: [Contact.Email], hash: [Account.PersonEmail] | Account | #PersonEmail
          hash: [Account.PersonEmail]               | Contact | #Email@true
          hash: [Account.PersonBirthdate]           | Contact | -Birthdate@true
          exclude: [Contact.Name]                   | Contact | -Name -FirstName -LastName
          exclude: [Contact.Name]                   | Account | -Name@true -FirstName -LastName
          exclude: [Contact.Name], allow: [Contact.FirstName] | Contact | -Name -LastName
          exclude: [Contact.FirstName]              | Contact | -Name -FirstName
          exclude: [Contact.FirstName]              | Account | -Name@true -FirstName
          hash: ['Contact.*Name']                   | Account | #Name@true #FirstName #LastName
          hash: [Contact.Phone]                     | Account | #Phone@true
          hash: [Contact.Phone]                     | Case | #OfGrandparent__c
          hash: [Contact.SSN__c]                    | Account | #SSN__pc
          hash: [Contact.SSN__c]                    | Contact | #SSN__c #Copy__c -Deep__c
          hash: [Contact.SSN__c]                    | Case | #OfParent__c
          exclude: ['*.SSN*']                       | Case | -OfParent__c
          exclude: ['*.SSN*'], allow: [Contact.Copy__c] | Case |
          exclude: [Case.ContactId]                 | Case | -ContactId -OfParent__c -OfGrandparent__c
          hash: ['type:email']                      | EmailMessage | #FromAddress -ToAddress -CcAddress -Headers
          exclude: [Lead.Street, Lead.State]        | Lead | -Street -Latitude -State -StateCode
          hash: ['type:email']                      | Deal__c | -OfHidden__c -OfUser__c
          hash: ['type:email'], allow: ['*.Hidden__c'] | Deal__c | -OfUser__c
          hash: ['type:email']                      | ContactHistory | #OldValue@Email #OldValue@DataType=email
          exclude: ['*.SSN*']                       | ContactHistory | -OldValue@SSN* -OldValue@SSN__c
          exclude: [Contact.LastName]               | ContactHistory | -OldValue@LastName -OldValue@Name -OldValue@Account -OldValue@AccountId -OldValue@ReportsTo -OldValue@ReportsToId
          exclude: ['*.SSN*', ContactHistory.Field] | ContactHistory | -Field -OldValue
          exclude: ['*.SSN*'], allow: ['*History.*'] | ContactHistory |
          """)
  void aRuleFollowsItsValue(String rules, String object, String expected) {
    clinic.privacy(rules);

    assertThat(protectedFields(object))
        .containsExactlyInAnyOrder(expected == null ? new String[0] : expected.split(" "));
  }

  @Test
  void aSharedColumnIsProtectedInAllRowsIfTheyCannotBeToldApart() {
    clinic.accounts.hideField("IsPersonAccount");
    clinic.privacy("exclude: [Contact.Phone]");

    assertThat(protectedFields("Account")).containsExactly("-Phone");
  }

  @Test
  void anOrgWithoutPersonAccountsSharesNothing() {
    Stream.of(
            "IsPersonAccount",
            "FirstName",
            "LastName",
            "PersonEmail",
            "PersonBirthdate",
            "SSN__pc",
            "PersonContactId")
        .forEach(clinic.accounts::hideField);
    clinic.privacy("exclude: [Contact.Phone, Contact.Name]");

    assertThat(protectedFields("Account")).isEmpty();
  }

  @Test
  void theTextNamesTheRuleAndTheWay() {
    clinic.privacy("exclude: ['*.SSN*']");

    assertThat(s.run("fields", "Case").out().replaceAll("\\s+", " "))
        .contains(
            "excluded by the rule *.SSN*: it is a formula that reads Contact.Copy__c, which is a"
                + " formula that reads Contact.SSN__c");
  }
}
