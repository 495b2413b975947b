package io.sfmirror;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;

class LayoutTest {
  private static final JavaClasses SOURCE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.sfmirror");

  @Test
  void importsRunDownwardOnly() {
    com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices()
        .matching("io.sfmirror.(**)")
        .should()
        .beFreeOfCycles()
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
