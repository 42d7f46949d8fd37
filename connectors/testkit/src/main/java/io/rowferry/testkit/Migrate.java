package io.rowferry.testkit;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalMigration;
import io.rowferry.activities.local.MigrationListener;
import io.rowferry.workflows.migration.MigrationReport;
import io.rowferry.workflows.migration.MigrationSpec;
import io.rowferry.workflows.migration.MigrationSummary;
import io.rowferry.workflows.migration.ObjectReport;
import io.rowferry.workflows.run.StepFailure;
import java.util.List;

/** A migration between two test databases, run in-process. */
public final class Migrate {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final ObjectNode document = JSON.createObjectNode();

  private Migrate() {}

  /** Covers the whole database, unless a field then names tables. */
  public static Migrate of(TestStore source, TestStore target) {
    return new Migrate().with("source", source.endpoint()).with("sink", target.endpoint());
  }

  /** Sets a field of the document, such as {@code source.tables} or {@code skipVerify}. */
  public Migrate with(String field, Object value) {
    int dot = field.indexOf('.');
    (dot < 0 ? document : document.withObjectProperty(field.substring(0, dot)))
        .set(field.substring(dot + 1), JSON.valueToTree(value));
    return this;
  }

  public MigrationSpec spec() {
    return MigrationSpec.parse(document);
  }

  public MigrationReport run() {
    return run(MigrationListener.NONE);
  }

  public MigrationReport run(MigrationListener listener) {
    try (ReplicationEngine engine = Copy.engine()) {
      return new LocalMigration(engine, listener).run(spec());
    }
  }

  /** Runs a migration that must leave no manual work and no difference. */
  public MigrationReport runCleanly() {
    MigrationReport report = run();
    assertThat(report.manual()).isEmpty();
    assertThat(report.summary().verdict())
        .as("%s", report.summary())
        .isEqualTo(MigrationSummary.Verdict.OK);
    return report;
  }

  public MigrationReport assess() {
    try (ReplicationEngine engine = Copy.engine()) {
      return new LocalMigration(engine, MigrationListener.NONE).assess(spec());
    }
  }

  /** The message of the failure that the migration must end in. */
  public String failure() {
    try {
      throw new AssertionError("The migration succeeded: " + run().summary());
    } catch (StepFailure failure) {
      assertThat(failure.getMessage()).doesNotContain("Unexpected error");
      return requireNonNull(failure.getMessage());
    }
  }

  /** The report's only object whose name is this, or ends with it after a dot. */
  public static ObjectReport object(MigrationReport report, String kind, String name) {
    List<ObjectReport> found =
        report.objects().stream()
            .filter(object -> object.kind().equals(kind))
            .filter(object -> object.name().equals(name) || object.name().endsWith("." + name))
            .toList();
    assertThat(found).as("the %s %s among %s", kind, name, report.objects()).hasSize(1);
    return found.get(0);
  }
}
