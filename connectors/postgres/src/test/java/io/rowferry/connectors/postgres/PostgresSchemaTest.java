package io.rowferry.connectors.postgres;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PostgresSchemaTest {
  private final Db source = POSTGRES.create();
  private final Db sink = POSTGRES.create();

  @Test
  void aCreatedTableHasTheSourcesTypesDefaultsAndIndexesInTheSourcesSchema() {
    source.run(
        "CREATE SCHEMA sales",
        "CREATE TYPE sales.mood AS ENUM ('ok', 'it''s')",
        "CREATE DOMAIN positive AS int NOT NULL DEFAULT 3 CHECK (VALUE > 0)",
        "CREATE TABLE sales.t(id serial PRIMARY KEY, m sales.mood DEFAULT 'ok', ms sales.mood[], p positive, s text COLLATE \"POSIX\", UNIQUE (p, s))",
        "CREATE INDEX partial ON sales.t(lower(s) DESC) WHERE p > 1",
        "CREATE TABLE sales.u(m sales.mood)",
        "COMMENT ON TABLE sales.u IS 'x'",
        "INSERT INTO sales.t(m, ms, p, s) VALUES ('it''s', '{ok}', 1, 'a')");
    assertThat(Copy.of(source, sink).with("source.tables", List.of("sales.*")).run().warnings())
        .containsExactly("[schema] Not carried over to sales.u: comments.");
    for (String query :
        List.of(
            "SELECT indexdef FROM pg_indexes WHERE schemaname = 'sales'",
            "SELECT column_name, udt_name, domain_name, column_default, is_nullable, collation_name FROM information_schema.columns WHERE table_schema = 'sales'")) {
      assertThat(sink.rows(query)).isEqualTo(source.rows(query));
    }
    assertThat(sink.run("INSERT INTO sales.t DEFAULT VALUES").all("sales.t"))
        .containsExactly("1|it's|{ok}|1|a", "2|ok|<null>|3|<null>");
    assertThatThrownBy(() -> sink.run("INSERT INTO sales.t(p) VALUES (0)"))
        .hasMessageContaining("positive");
  }

  @Test
  void partitionedAndInheritedRowsAreCopiedOnce() {
    String[] tables = {
      "CREATE TABLE parted(id int) PARTITION BY RANGE (id)",
      "CREATE TABLE low PARTITION OF parted FOR VALUES FROM (0) TO (1000)",
      "CREATE TABLE high PARTITION OF parted DEFAULT",
      "CREATE TABLE base(id int)",
      "CREATE TABLE child(more int) INHERITS (base)"
    };
    source
        .run(tables)
        .fill("parted", 2000, "n")
        .run("INSERT INTO base VALUES (1)", "INSERT INTO child VALUES (2, 2)");
    Db alike = POSTGRES.create(tables);
    for (String mode : List.of("complete", "complete-atomic")) {
      for (Db to : List.of(sink, alike)) {
        assertThat(
                Copy.of(source, to)
                    .with("source.tables", List.of("*"))
                    .with("mode", mode)
                    .with("chunkRows", 500)
                    .run()
                    .rows())
            .isEqualTo(2002);
        assertThat(List.of(to.all("parted"), to.all("ONLY base"), to.all("child")))
            .containsExactly(source.all("parted"), List.of("1"), List.of("2|2"));
      }
    }
    assertThat(sink.tables()).containsExactly("base", "child", "parted", "rowferry_ledger");
  }

  @Test
  void anOwnerWhoIsNoSuperuserReloadsACycleAndIsWarnedOfTriggers() {
    String[] tables = {
      "CREATE TABLE a(id int PRIMARY KEY, b int)",
      "CREATE TABLE b(id int PRIMARY KEY, a int REFERENCES a ON DELETE CASCADE)",
      "INSERT INTO a VALUES (1,7)",
      "INSERT INTO b VALUES (7,1)",
      "ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b"
    };
    source.run(tables).run("INSERT INTO a VALUES (2,7)");
    Db owned =
        plainRole("GRANT CREATE ON SCHEMA public TO %s")
            .run(tables)
            .run(
                "CREATE TABLE outside(a int REFERENCES a ON DELETE CASCADE)",
                "INSERT INTO outside VALUES (1)",
                "CREATE TABLE log(id int)",
                "GRANT SELECT ON a TO PUBLIC")
            .logInserts("a", "log");
    for (String mode : List.of("complete", "complete-atomic", "incremental")) {
      assertThat(
              Copy.of(source, owned)
                  .with("source.tables", List.of("*"))
                  .with("mode", mode)
                  .run()
                  .warnings())
          .singleElement()
          .asString()
          .contains("cannot be suppressed", "logs");
      assertThat(List.of(sink.all("a"), sink.all("b"), sink.all("outside")))
          .as(mode)
          .containsExactly(source.all("a"), source.all("b"), List.of("1"));
      assertThat(List.of(sink.parents("a"), sink.parents("b"), sink.parents("outside")))
          .containsExactly(List.of("b"), List.of("a"), List.of("a"));
      assertThat(sink.rows("SELECT has_table_privilege('public', 'a', 'SELECT')"))
          .containsExactly("t");
    }
  }

  @Test
  void rowSecurityFailsTheRunInsteadOfHidingRows() {
    sink.run(
        "CREATE TABLE t(id int)",
        "INSERT INTO t VALUES (1),(2)",
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
        "CREATE POLICY few ON t USING (id = 1)");
    assertThat(Copy.of(plainRole("GRANT SELECT ON t TO %s"), source, "t").failure())
        .contains("row-level security");
  }

  @Test
  void aLargeTableIsCutEvenlyFromASample() {
    source
        .run("CREATE TABLE t(k uuid PRIMARY KEY, pad text)")
        .fill("t", 60_000, "md5(n::text)::uuid, repeat('x', 120)")
        .run("ANALYZE t");
    try (ManualRun run = new ManualRun(Copy.of(source, sink, "t").with("chunkRows", 20_000))) {
      assertThat(run.pending().stream().map(task -> run.steps().copyChunk(run.run(), task).rows()))
          .hasSizeBetween(2, 5)
          .allMatch(rows -> rows < 40_000);
      run.complete();
    }
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
  }

  private Db plainRole(String grant) {
    String role = "role_" + sink.database().name();
    return sink.run("CREATE ROLE " + role + " LOGIN PASSWORD 'plain'", grant.formatted(role))
        .as(role, "plain");
  }

  @Test
  void aParentAloneIsRefusedWhereItsChildTablesRowsWouldShowTwice() {
    String[] family = {
      "CREATE TABLE p(id int)", "CREATE TABLE c() INHERITS (p)", "INSERT INTO c VALUES (2)"
    };
    Db source = POSTGRES.create(family).run("INSERT INTO p VALUES (1)");
    Db sink = POSTGRES.create(family);
    Copy copy = Copy.of(source, sink, "p");
    assertThat(copy.failure()).contains("twice", "--source-exclude");
    copy.with("source.exclude", "c").run();
    assertThat(sink.all("p")).containsExactly("1", "2");
  }

  @Test
  void aPartitionsOwnSettingsAreNotIgnoredBesideItsParent() {
    Db source =
        POSTGRES.create(
            "CREATE TABLE p(id int) PARTITION BY LIST (id)",
            "CREATE TABLE c PARTITION OF p DEFAULT");
    assertThat(Copy.of(source, POSTGRES.create()).with("tables", List.of("p", "c=other")).failure())
        .contains("Partition public.c", "settings of its own");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CONSTRAINT late UNIQUE (v) DEFERRABLE INITIALLY DEFERRED",
        "CONSTRAINT late EXCLUDE USING gist (int4range(v, v + 1) WITH &&) WHERE (v IS NOT NULL) DEFERRABLE"
      })
  void aDeferrableConstraintHoldsThoughTriggersAreOff(String constraint) {
    Db from = POSTGRES.create("CREATE TABLE t(v int)", "INSERT INTO t VALUES (1), (NULL), (NULL)");
    Db to = POSTGRES.create("CREATE TABLE t(v int, " + constraint + ")");
    Copy append = Copy.of(from, to, "t").with("mode", "append");
    append.run();

    assertThat(append.failure()).contains("break constraint late");
    assertThat(to.all("t")).isEqualTo(from.all("t"));

    from.run("INSERT INTO t VALUES (1)");
    assertThat(Copy.of(from, to, "t").failure()).contains("break constraint late");
  }
}
