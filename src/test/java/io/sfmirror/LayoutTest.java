package io.sfmirror;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.sfmirror");

  // Each package may import only those after it.
  private static final List<String> TOP_DOWN =
      List.of(
          "cli",
          "privacy",
          "events",
          "schedule",
          "command",
          "sync",
          "plan",
          "target.jdbc.trino",
          "target.jdbc",
          "target.jdbc.merge",
          "target.jdbc.load",
          "target.jdbc.state",
          "target.jdbc.schema",
          "target.jdbc.sql",
          "target.jdbc.dialect",
          "target",
          "objects",
          "salesforce",
          "salesforce.events",
          "salesforce.extract",
          "salesforce.api",
          "salesforce.auth",
          "salesforce.http",
          "report",
          "files",
          "formula",
          "soql",
          "checkpoint",
          "config",
          "problem",
          "describe",
          "rows",
          "threads",
          "failure",
          "secret",
          "text",
          "simulator");

  @Test
  void importsRunDownwardOnly() {
    List<String> packages = TOP_DOWN.stream().map(name -> "io.sfmirror." + name).toList();
    classes().should().resideInAnyPackage(packages.toArray(String[]::new)).check(SOURCE);
    for (int i = 1; i < packages.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(packages.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages.subList(0, i).toArray(String[]::new))
          .check(SOURCE);
    }
  }

  @ParameterizedTest(name = "{0} knows nothing of {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          cli          | ..soql org.jooq..
          events       | ..target.jdbc.. ..soql java.sql.. org.jooq.. picocli..
          schedule     | ..command ..sync ..plan ..target.. ..salesforce..
          command      | ..target.jdbc.. java.sql.. org.jooq.. picocli..
          sync         | ..target.jdbc.. java.sql.. org.jooq.. java.net..
          plan         | ..target.. ..salesforce.. ..threads java.io.. java.nio.. java.net.. java.sql.. org.slf4j..
          objects      | ..target.. ..salesforce.. java.sql.. org.jooq..
          salesforce.. | java.sql.. org.jooq..
          target       | java.sql.. org.jooq..
          target..     | ..salesforce.. ..soql
          """)
  void aPackageKeepsToItsJob(String name, String unknown) {
    noClasses()
        .that()
        .resideInAPackage("io.sfmirror." + name)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(unknown.split(" "))
        .check(SOURCE);
  }

  @Test
  void onlyTheCommandLineKnowsPrivacy() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..cli", "..privacy")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..privacy")
        .check(SOURCE);
  }

  @Test
  void privacyReachesCopiesOnlyThroughFollowers() {
    noClasses()
        .that()
        .resideInAPackage("..privacy")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            ".*\\.(target\\.jdbc\\..*|Versions|FileQueue|StoredFiles|FileCopies|History)")
        .check(SOURCE);
  }

  @Test
  void thePlannerDoesNotReadTheClock() {
    noClasses()
        .that()
        .resideInAPackage("io.sfmirror.plan")
        .should()
        .callMethod(Instant.class, "now")
        .check(SOURCE);
  }

  @Test
  void oneRunOfOneObjectHasNoFieldThatChanges() {
    classes().that().haveSimpleName("ObjectSync").should().haveOnlyFinalFields().check(SOURCE);
  }

  @Test
  void onlyTheDemoAndSimulateKnowTheSimulator() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..simulator")
        .and()
        .haveNameNotMatching(".*(Demo|Simulate)Command")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("..simulator")
        .check(SOURCE);
  }

  @Test
  void theSimulatorSharesNoCodeWithTheSoapClient() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..salesforce..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.sforce..")
        .check(SOURCE);
  }

  /** NullAway checks marked packages only. */
  @Test
  void everyPackageDeclaresItsNullness() {
    classes()
        .that()
        .haveSimpleName("package-info")
        .should()
        .beAnnotatedWith(NullMarked.class)
        .check(SOURCE);
    assertThat(SOURCE).allMatch(type -> type.getPackage().isAnnotatedWith(NullMarked.class));
  }
}
