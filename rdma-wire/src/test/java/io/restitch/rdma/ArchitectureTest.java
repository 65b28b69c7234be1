package io.restitch.rdma;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.name;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.foreign.Linker;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses LIBRARIES =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.restitch");

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.restitch.(**)").should().beFreeOfCycles().check(LIBRARIES);
  }

  @Test
  void onlyVerbsCallsNativeCode() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..verbs..")
        .should()
        .dependOnClassesThat()
        .areAssignableTo(Linker.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("..verbs..")
        .check(LIBRARIES);
  }

  @Test
  void primitivesAndProtocolEnginesReadNoClockAndStartNoThread() {
    noClasses()
        .that()
        .resideOutsideOfPackages("..verbs..", "..dapl..")
        .should()
        .callMethod(System.class, "nanoTime")
        .orShould()
        .callMethod(System.class, "currentTimeMillis")
        .orShould()
        .callCodeUnitWhere(
            target(owner(assignableTo(Thread.class))).and(not(target(name("currentThread")))))
        .check(LIBRARIES);
  }
}
