package io.sfmirror;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethodCall;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.sfmirror.database.dialect.Dialect;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LayoutTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.sfmirror");

  // Each package may import only those after it.
  private static final List<String> TOP_DOWN =
      List.of(
          "cli",
          "events",
          "events.pubsub",
          "files",
          "formulas",
          "history",
          "privacy",
          "takeover",
          "daemon",
          "command",
          "verify",
          "sync",
          "preflight",
          "plan",
          "database.trino",
          "database.duckdb",
          "database.mysql",
          "database.sqlserver",
          "database.postgresql",
          "database.custom",
          "database.ordered",
          "database.lease",
          "database.parquet",
          "database",
          "database.merge",
          "database.lock",
          "database.load",
          "database.state",
          "database.schema",
          "database.sql",
          "database.dialect",
          "store",
          "objects",
          "salesforce",
          "salesforce.extract",
          "salesforce.api",
          "salesforce.auth",
          "salesforce.http",
          "report",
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
          daemon       | io.sfmirror.database.* ..soql java.sql.. org.jooq.. picocli..
          command      | ..database.merge ..database.load java.sql.. org.jooq.. picocli..
          sync         | java.sql.. org.jooq.. java.net..
          verify       | java.sql.. org.jooq..
          preflight    | java.sql.. org.jooq..
          plan         | ..database.. ..salesforce.. ..threads java.io.. java.nio.. java.net.. java.sql.. org.slf4j..
          objects      | ..database.. ..salesforce.. java.sql.. org.jooq..
          salesforce.. | java.sql.. org.jooq..
          database..   | ..salesforce.. ..soql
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

  /** This also keeps the features and the databases from knowing each other. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "events",
        "files",
        "formulas",
        "history",
        "privacy",
        "takeover",
        "database.custom",
        "database.duckdb",
        "database.mysql",
        "database.sqlserver",
        "database.postgresql",
        "database.trino"
      })
  void onlyTheCommandLineImportsAFeatureOrADatabase(String name) {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.sfmirror.cli", "io.sfmirror." + name + "..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.sfmirror." + name + "..")
        .check(SOURCE);
  }

  /** Databases spell these differently, so shared code asks the dialect for them. */
  @Test
  void sharedCodeSpellsNoTimestampBooleanLimitOrInterval() {
    DescribedPredicate<JavaMethodCall> spelling =
        DescribedPredicate.describe(
            "a method of jOOQ that spells a timestamp, boolean, limit or interval",
            call -> {
              String signature =
                  call.getTarget().getName()
                      + call.getTarget().getRawParameterTypes().stream()
                          .map(JavaClass::getSimpleName)
                          .toList();
              return call.getTargetOwner().getPackageName().startsWith("org.jooq")
                  && signature.matches(
                      "(limit|offset|isTrue|isFalse|(true|false)Condition|current(Timestamp|Instant)|timestamp\\w*|interval|now)\\[.*|(inline|val)\\[([bB]oolean|Timestamp|Instant|\\w+DateTime)]");
            });
    assertThat(SOURCE.get(Dialect.class).getMethodCallsFromSelf()).anyMatch(spelling);

    noClasses()
        .that()
        .resideOutsideOfPackages(
            "..database.dialect",
            "..database.duckdb",
            "..database.mysql",
            "..database.sqlserver",
            "..database.postgresql",
            "..database.trino")
        .should()
        .callMethodWhere(spelling)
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
  void noFieldOfAPlanOrACheckpointIsReassigned() {
    classes()
        .that()
        .resideInAnyPackage("io.sfmirror.plan", "io.sfmirror.checkpoint")
        // A private builder, which never leaves the method that makes it.
        .and()
        .doNotHaveFullyQualifiedName("io.sfmirror.checkpoint.Checkpoint$Copy")
        .should()
        .haveOnlyFinalFields()
        .check(SOURCE);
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
