package io.rowferry.deploy;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the arrows between the modules, as they are packaged. */
class ArchitectureTest {
  private static final Path LIB = Product.HOME.resolve("lib");
  private static final JavaClasses CLASSES = ownClasses();

  @Test
  void modulesDependOnlyOnThoseBelowThem() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .layer("workflows")
        .definedBy("io.rowferry.workflows..")
        .layer("connectors")
        .definedBy("io.rowferry.connectors..")
        .layer("servers")
        .definedBy("io.rowferry.servers..")
        .layer("activities")
        .definedBy("io.rowferry.activities..")
        .layer("worker")
        .definedBy("io.rowferry.worker..")
        .layer("api")
        .definedBy("io.rowferry.api..")
        .layer("cdc")
        .definedBy("io.rowferry.cdc..")
        .layer("cli")
        .definedBy("io.rowferry.cli..")
        .whereLayer("workflows")
        .mayNotAccessAnyLayer()
        .whereLayer("connectors")
        .mayNotAccessAnyLayer()
        .whereLayer("servers")
        .mayNotAccessAnyLayer()
        .whereLayer("activities")
        .mayOnlyAccessLayers("workflows", "connectors")
        .whereLayer("worker")
        .mayOnlyAccessLayers("activities", "workflows")
        .whereLayer("cdc")
        .mayOnlyAccessLayers("activities", "workflows", "connectors")
        .whereLayer("api")
        .mayOnlyAccessLayers("workflows")
        .whereLayer("cli")
        .mayOnlyAccessLayers("activities", "workflows", "servers")
        .check(CLASSES);
  }

  @Test
  void onlyTheServicesKnowSpring() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.rowferry.worker..", "io.rowferry.api..", "io.rowferry.cdc..")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework..")
        .check(CLASSES);
  }

  @Test
  void theStepsAndTheCommandLineDoNotKnowTemporal() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.rowferry.connectors..", "io.rowferry.activities..", "io.rowferry.cli..")
        .and()
        .resideOutsideOfPackage("io.rowferry.activities.temporal..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("io.temporal..", "io.grpc..")
        .check(CLASSES);
  }

  @Test
  void eachRoleHasOnlyItsOwnLibraries() throws IOException {
    assertThat(Files.readString(LIB.resolve("cli.classpath"))).doesNotContain("spring");
    assertThat(Files.readString(LIB.resolve("api.classpath"))).doesNotContain("rowferry-connector");
    assertThat(Files.readString(LIB.resolve("worker.classpath"))).doesNotContain("picocli");
  }

  /** Jackson 2 and 3 share their jars' names but not their packages, so a major version counts. */
  @Test
  void noLibraryIsPackagedInTwoVersions() throws IOException {
    assertThat(
            jars().stream()
                .map(jar -> jar.getFileName().toString().replaceFirst("(-\\d+)\\..*", "$1")))
        .doesNotHaveDuplicates();
  }

  private static List<Path> jars() throws IOException {
    try (Stream<Path> files = Files.list(LIB)) {
      return files.filter(file -> file.toString().endsWith(".jar")).toList();
    }
  }

  private static JavaClasses ownClasses() {
    try {
      List<JarFile> own = new ArrayList<>();
      for (Path jar : jars()) {
        if (jar.getFileName().toString().startsWith("rowferry-")) {
          own.add(new JarFile(jar.toFile()));
        }
      }
      return new ClassFileImporter().importJars(own);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
