package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.activities.step.Attempt;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.CleanupMode;
import io.rowferry.workflows.secret.Secrets;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What a copy from MySQL to PostgreSQL tells its user, and that following the advice works. */
class AdviceTest {
  private final Db source = SqlEngine.MYSQL.create();
  private final Db sink = SqlEngine.POSTGRES.create();
  private final Copy copy = Copy.of(source, sink).with("source.tables", List.of("*"));

  @Test
  void theWarningsNameTheRulesThatACopyLoses() {
    source.run(
        "CREATE TABLE a(id int PRIMARY KEY, kind enum('cat', 'dog'))",
        "CREATE TABLE b(mail varchar(9) UNIQUE, code varchar(9) COLLATE utf8mb4_bin UNIQUE, note varchar(9))",
        "CREATE TABLE c(id int PRIMARY KEY, changed datetime ON UPDATE CURRENT_TIMESTAMP)");

    assertThat(copy.run().warnings())
        .filteredOn(warning -> warning.startsWith("[schema]"))
        .allMatch(warning -> warning.contains("rowferry migrate"))
        .satisfiesExactlyInAnyOrder(
            a -> assertThat(a).contains("the labels of kind"),
            b -> assertThat(b).contains("collation of mail").doesNotContain("code", "note"),
            c -> assertThat(c).contains("the automatic update of changed"));
  }

  @Test
  void aPatternWithAnotherSchemaIsToldTheDatabase() {
    assertThat(copy.with("source.tables", List.of("public.*")).failure())
        .contains("in MySQL and MariaDB a database", source.database().name());
  }

  @Test
  void aUrlFromTheEnvironmentIsNamedByItsVariable() {
    Job job = copy.with("source.connect", "${SOURCE_URL}").with("source.password", "wrong").job();
    try (ReplicationEngine engine =
        new ReplicationEngine(new Secrets(Map.of("SOURCE_URL", source.database().url())))) {
      assertThatThrownBy(() -> engine.plan(job, new Attempt()))
          .hasMessageContaining("the source at the URL in ${SOURCE_URL}: Access denied");
    }
  }

  @Test
  void theNextRunInTheSameProcessSeesAGlobalGrant() {
    String user = "reader_" + source.database().name();
    source.run(
        "CREATE TABLE t(id int PRIMARY KEY, changed datetime NOT NULL)",
        "INSERT INTO t VALUES (1, '2020-01-01')",
        "CREATE USER " + user + " IDENTIFIED BY 'secret'",
        "GRANT SELECT ON " + source.database().name() + ".* TO " + user);
    Job job =
        Copy.of(source.as(user, "secret"), sink, "t")
            .with("mode", "incremental")
            .with("incremental.watermarkColumn", "changed")
            .job();
    try (ReplicationEngine engine = Copy.engine()) {
      assertThat(new LocalReplication(engine, ProgressListener.NONE).run(job).warnings())
          .anyMatch(warning -> warning.contains("PROCESS"));

      source.run("GRANT PROCESS ON *.* TO " + user);

      assertThat(new LocalReplication(engine, ProgressListener.NONE).run(job).warnings())
          .noneMatch(warning -> warning.contains("PROCESS"));
    }
  }

  @Test
  void cleanupReportsEachForeignKeyOnce() {
    source.run(
        "CREATE TABLE p(id int PRIMARY KEY)",
        "CREATE TABLE c(id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id))",
        "INSERT INTO p VALUES (1)",
        "INSERT INTO c VALUES (1, 1)");
    String user = "loader_" + sink.database().name();
    sink.run(
        "CREATE ROLE " + user + " LOGIN PASSWORD 'secret'",
        "GRANT ALL ON SCHEMA public TO " + user);
    Copy plain = Copy.of(source, sink.as(user, "secret")).with("source.tables", List.of("*"));
    plain.run();
    try (ManualRun run = new ManualRun(plain)) {
      run.copy(0).steps().abandon(run.run(), CleanupMode.INTERRUPTED);
    }

    try (ReplicationEngine engine = Copy.engine()) {
      assertThat(engine.cleanup(plain.job().sink(), new Attempt()))
          .doesNotHaveDuplicates()
          .anyMatch(line -> line.matches("The foreign key .* is in place."))
          .noneMatch(line -> line.contains("shadow"))
          .last()
          .asString()
          .startsWith("Released 2 tables");
    }
  }
}
