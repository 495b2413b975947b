package io.sfmirror.formulas;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.formulas.FormulaInputs.ParentLink;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormulaInputsTest {
  private static final List<FieldDescription> ACCOUNT =
      List.of(
          lookup("OwnerId", "Owner", "User"),
          lookup("ParentId", "Parent", "Account"),
          formula("Age__c", "today () - Founded__c"),
          formula("Agent__c", "Owner.LastName"),
          formula("Top__c", "Parent.Top__c"));

  private static FieldDescription formula(String name, String text) {
    return new FieldDescription(
        name,
        name,
        "string",
        0,
        true,
        true,
        text,
        null,
        false,
        false,
        false,
        null,
        FieldDescription.Notes.NONE,
        false);
  }

  private static FieldDescription lookup(String name, String relationship, String... parents) {
    return new FieldDescription(
        name,
        name,
        "reference",
        18,
        true,
        false,
        null,
        null,
        false,
        true,
        false,
        new FieldDescription.Lookup(relationship, List.of(parents)),
        FieldDescription.Notes.NONE,
        false);
  }

  private static ObjectDescription object(String name, List<FieldDescription> fields) {
    return new ObjectDescription(name, name, true, true, false, fields);
  }

  private static FormulaInputs inputsOf(FieldDescription formula, List<FieldDescription> account) {
    ObjectDescription deal =
        object(
            "Deal",
            List.of(
                formula,
                formula("Tier__c", "Account.Tier__c"),
                lookup("AccountId", "Account", "Account"),
                lookup("Partner__c", "Partner__r", "Account"),
                lookup("Household__pc", "Household__pr", "Account"),
                lookup("Secret__c", "Secret__r", "Secret__c"),
                lookup("OwnerId", "Owner", "Group", "User")));
    Map<String, ObjectDescription> parents =
        Map.of(
            "Account",
            object("Account", account),
            "User",
            object("User", List.of()),
            "Group",
            object("Group", List.of()));
    return FormulaInputs.of(deal, List.of(formula), parents::get);
  }

  private static Stream<String> paths(List<ParentLink> links, String prefix) {
    return links.stream()
        .flatMap(
            link -> {
              String path = prefix + link.lookup().name() + ":" + link.parent().name();
              return Stream.concat(Stream.of(path), paths(link.further(), path + "."));
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          "See Account.Name or TODAY()" & Name /* don't use NOW() */ | ``
          'it\\'s Account.Name' & "/*" & Partner__r.Name & "*/"       | Partner__c:Account
          Partner__r.Owner.LastName                   | Partner__c:Account Partner__c:Account.OwnerId:User
          UPPER(tier__C)                              | AccountId:Account
          ACCOUNT.Age__c > 365                        | AccountId:Account midnight
          Account.Agent__c & Account.Name             | AccountId:Account AccountId:Account.OwnerId:User
          Account.Top__c                              | AccountId:Account AccountId:Account.ParentId:Account
          Owner:User.LastName                         | OwnerId:User
          Owner:Queue.QueueName                       | OwnerId:Group
          Owner.Name                                  | OwnerId:Group OwnerId:User
          Household__pr.Phone                         | Household__pc:Account
          DATEVALUE(NOW())                            | midnight
          Amount * $Setup.Rates__c.Tax__c + $User.Id  | ``
          Hidden__c + Hidden__r.Name + 1.5            | ``
          Secret__r.Owner.Name                        | ``
          CASESAFEID(Account) & Own__c                | ``
          """)
  void whatAFormulaReads(String text, String expected) {
    FormulaInputs inputs = inputsOf(formula("Own__c", text), ACCOUNT);
    assertThat(
            Stream.concat(
                    paths(inputs.links(), ""),
                    Stream.of("midnight").filter(word -> inputs.readsToday()))
                .collect(joining(" ")))
        .isEqualTo(expected);
  }

  @Test
  void theHashCoversTheFormulasThatAreUsedAndNoOthers() {
    FieldDescription own = formula("Own__c", "Tier__c");
    FieldDescription gold = formula("Tier__c", "'Gold'");
    FieldDescription blanksAsZero =
        new FieldDescription(
            "Tier__c",
            "",
            "string",
            0,
            true,
            true,
            "'Gold'",
            null,
            true,
            false,
            false,
            null,
            FieldDescription.Notes.NONE,
            false);

    assertThat(inputsOf(own, List.of(gold)).hash())
        .isEqualTo(inputsOf(own, List.of(formula("Other__c", "1"), gold)).hash())
        .isNotEqualTo(inputsOf(own, List.of(formula("Tier__c", "'Silver'"))).hash())
        .isNotEqualTo(inputsOf(own, List.of(blanksAsZero)).hash());
  }

  @Test
  void aLongTextDoesNotOverflowTheStack() {
    String text = "'" + "a\\'".repeat(20_000) + "' /*" + "*".repeat(20_000) + "*/ & Account.Name";
    assertThat(inputsOf(formula("Own__c", text), ACCOUNT).links()).hasSize(1);
  }
}
