package io.rowferry.testkit.contract;

import static io.rowferry.testkit.StoreFeature.CASE_SENSITIVE_TABLE_NAMES;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Jobs of several tables, and the foreign keys between them. */
public interface ManyTablesContract extends SqlStoreUnderTest {
  private static Db family(TestDialect dialect) {
    return dialect.create(
        "CREATE TABLE p(id int PRIMARY KEY)",
        "CREATE TABLE c(id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p(id) ON DELETE CASCADE)",
        "INSERT INTO p VALUES (1)",
        "INSERT INTO c VALUES (1,1)");
  }

  @FromEverySource
  @Essential
  default void foreignKeysDoNotBreakAReload(TestDialect from) {
    Db source = family(from);
    Db sink = create();
    for (String mode : List.of("complete", "complete", "complete-atomic", "incremental")) {
      assertThat(
              Copy.of(source, sink)
                  .with("source.tables", List.of("c", "p"))
                  .with("mode", mode)
                  .run()
                  .warnings())
          .isEmpty();
      assertThat(List.of(sink.all("p"), sink.all("c"), sink.parents("c")))
          .as(mode)
          .containsExactly(List.of("1"), List.of("1|1"), List.of("p"));
    }
  }

  @Test
  default void aCycleOfForeignKeysReloads() {
    Db source =
        postgres(
            "CREATE TABLE a(id int PRIMARY KEY, b int, up int REFERENCES a)",
            "CREATE TABLE b(id int PRIMARY KEY, a int REFERENCES a)",
            "INSERT INTO a VALUES (1,7,2),(2,7,1)",
            "INSERT INTO b VALUES (7,2)",
            "ALTER TABLE a ADD FOREIGN KEY (b) REFERENCES b");
    Db sink = create();
    for (String mode : List.of("complete", "complete", "complete-atomic", "incremental")) {
      Copy.of(source, sink)
          .with("source.tables", List.of("*"))
          .with("mode", mode)
          .with("chunkRows", 1)
          .run();
      assertThat(List.of(sink.all("a"), sink.all("b")))
          .as(mode)
          .containsExactly(source.all("a"), source.all("b"));
      assertThat(List.of(sink.parents("a"), sink.parents("b")))
          .containsExactly(List.of("a", "b"), List.of("a"));
    }
  }

  @Test
  default void rowsThatBreakACreatedTablesForeignKeyFailEveryRun() {
    Db source =
        postgres(
            "CREATE TABLE p(id int PRIMARY KEY)",
            "CREATE TABLE c(id int PRIMARY KEY, p int REFERENCES p)",
            "CREATE TABLE g(id int PRIMARY KEY, c int REFERENCES c)",
            "INSERT INTO p VALUES (1),(2)",
            "INSERT INTO c VALUES (7,1),(8,2)",
            "INSERT INTO g VALUES (9,7)");
    Db sink = create();
    Copy all = Copy.of(source, sink).with("source.tables", List.of("*"));
    Copy filtered =
        Copy.of(source, sink)
            .with("source.tables", List.of("*"))
            .with("tables", List.of(Map.of("source", "p", "where", "id = 1")));
    for (int run = 0; run < 2; run++) {
      assertThat(filtered.failure()).contains("foreign key", "has a row with (p) = (2)");
    }

    all.run();
    assertThat(sink.all("c")).containsExactly("7|1", "8|2");
    assertThat(List.of(sink.parents("c"), sink.parents("g")))
        .containsExactly(List.of("p"), List.of("c"));

    Db lenient = create();
    filtered.with("sink", lenient.endpoint()).with("sink.allowOrphans", true);
    assertThat(filtered.run().warnings()).anyMatch(text -> text.contains("has no parent"));
    assertThat(lenient.all("c")).containsExactly("7|1", "8|2");
  }

  @Test
  default void rowsThatBreakACreatedTablesUniqueIndexFailEveryRun() {
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, e varchar(9) UNIQUE)",
            "INSERT INTO t VALUES (1,'a'),(2,'A')");
    Copy copy = Copy.of(source, create(), "t").with("transforms", List.of("e=lower"));
    for (int run = 0; run < 2; run++) {
      assertThat(copy.failure()).contains("The copied rows break", "t_e_key");
    }
  }

  @Test
  default void aTableOutsideTheJobIsNeverEmptiedNorSilentlyOrphaned() {
    Db source = create("CREATE TABLE p(id int PRIMARY KEY)", "INSERT INTO p VALUES (1),(2)");
    Db sink = family(dialect());
    for (String mode : List.of("complete", "complete-atomic")) {
      Copy.of(source, sink, "p").with("mode", mode).run();
      assertThat(List.of(sink.all("p"), sink.all("c")))
          .containsExactly(List.of("1", "2"), List.of("1|1"));
    }
    source.run("DELETE FROM p WHERE id = 1");
    assertThat(Copy.of(source, sink, "p").with("mode", "complete-atomic").failure())
        .contains("foreign key");
    assertThat(sink.all("p")).containsExactly("1", "2");
    assertThat(Copy.of(source, sink, "p").failure()).contains("foreign key");
    assertThat(sink.all("c")).containsExactly("1|1");
  }

  @Test
  default void patternsExclusionsRenamesAndOverridesPickTheTables() {
    Db source = create();
    for (String table : List.of("sale_1", "sale_2", "sale_old", "sales", "other", "rowferry_x")) {
      source.run(
          "CREATE TABLE " + table + "(id int PRIMARY KEY)",
          "INSERT INTO " + table + " VALUES (1),(2)");
    }
    Db sink = create();
    ReplicationResult result =
        Copy.of(source, sink)
            .with("source.tables", List.of("SALE_*"))
            .with("source.exclude", List.of("*old"))
            .with("tables", List.of("sale_2=second", Map.of("source", "other", "where", "id = 2")))
            .run();
    assertThat(result.tableCount()).isEqualTo(3);
    assertThat(sink.tables()).containsExactly("other", "rowferry_ledger", "sale_1", "second");
    assertThat(List.of(sink.all("other"), sink.all("second")))
        .containsExactly(List.of("2"), List.of("1", "2"));
    assertThat(Copy.of(source, sink).with("source.tables", List.of("row*")).failure())
        .contains("No table", "row*");
    assertThat(Copy.of(source, sink).with("tables", List.of("sale_1=x", "sale_2=x")).failure())
        .contains("rename one");
  }

  @Test
  default void smallTablesShareATaskAndTheLargestComesFirst() {
    Db source = postgres();
    for (int i = 1; i <= 20; i++) {
      source.run("CREATE TABLE t" + i + "(id int PRIMARY KEY)").fill("t" + i, i * 300, "n");
    }
    Db sink = create();
    try (ManualRun run = new ManualRun(Copy.of(source, sink).with("source.tables", List.of("*")))) {
      assertThat(run.outline().tasks()).isOne();
      assertThat(run.complete().tables())
          .extracting(ReplicationResult.TableResult::rows)
          .startsWith(6000L, 5700L)
          .hasSize(20);
    }
    IntStream.rangeClosed(1, 20)
        .forEach(i -> assertThat(sink.all("t" + i)).isEqualTo(source.all("t" + i)));
  }

  @Test
  default void tablesWhoseNamesDifferInCaseAreNeverMerged() {
    Db source =
        postgres("CREATE TABLE \"A\" AS SELECT 1 AS id", "CREATE TABLE a AS SELECT 2 AS id");
    Db sink = create();
    Copy copy = Copy.of(source, sink).with("source.tables", "*");
    if (!supports(CASE_SENSITIVE_TABLE_NAMES)) {
      assertThat(copy.failure())
          .contains(sink.lowerCaseNames("public.A"), "public.a", "rename one");
      assertThat(sink.tables()).isEmpty();
    } else {
      copy.run();
      assertThat(List.of(sink.all("\"A\""), sink.all("a")))
          .containsExactly(List.of("1"), List.of("2"));
    }
  }

  @Test
  default void anExclusionHoldsInEverySchemaAndAnIdleOneIsReported() {
    Db source =
        postgres("CREATE SCHEMA s", "CREATE TABLE s.kept(id int)", "CREATE TABLE s.secret(id int)");
    Db sink = create();
    Copy copy = Copy.of(source, sink).with("source.tables", "s.*");
    assertThat(copy.with("source.exclude", List.of("secert")).failure())
        .contains("The exclusion secert matches no table.");
    assertThat(sink.tables()).isEmpty();
    assertThat(copy.with("source.exclude", List.of("secret", "tmp*")).run().warnings())
        .containsExactly("[data] The exclusion tmp* matches no table.");
    assertThat(sink.tables()).containsExactly("kept", "rowferry_ledger");
  }
}
