package io.rowferry.connectors.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.contract.SqlStoreUnderTest;
import io.rowferry.workflows.run.ReplicationResult;
import java.util.List;
import org.junit.jupiter.api.Test;

/** SQL Server's heaps, indexes, keys and counters. */
interface SqlServerSchemaContract extends SqlStoreUnderTest {
  private static List<String> indexDetails(Db db) {
    return db.rows(
        "SELECT CASE i.is_primary_key WHEN 1 THEN '' ELSE i.name END, i.type_desc, i.is_unique, i.has_filter, COL_NAME(c.object_id, c.column_id), c.is_descending_key, c.is_included_column, p.data_compression_desc"
            + " FROM sys.indexes i JOIN sys.index_columns c ON c.object_id = i.object_id AND c.index_id = i.index_id"
            + " JOIN sys.partitions p ON p.object_id = i.object_id AND p.index_id = i.index_id WHERE i.object_id = OBJECT_ID('t')");
  }

  @Test
  default void aHeapIsCutByPlaceAndAClusteredTableByItsIndex() {
    Db source = create("CREATE TABLE t(a int, b int)").fill("t", 400, "n % 40, 0");
    for (String method : List.of("%%physloc%%", "ranges of a")) {
      Db sink = create();
      Copy copy = Copy.of(source, sink, "t").with("chunkRows", 100);
      assertThat(copy.plan().toString()).contains(method);
      assertThat(copy.run().chunks()).isGreaterThanOrEqualTo(4);
      assertThat(sink.all("t")).isEqualTo(source.all("t"));
      if (source.indexes("t").isEmpty()) {
        source.run("CREATE CLUSTERED INDEX by_a ON t(a)");
      }
    }
  }

  @Test
  default void whatMayDifferEachTimeIsNotCut() {
    Db source =
        create(
                "CREATE TABLE t(id int PRIMARY KEY)",
                "CREATE VIEW few AS SELECT TOP 5 id FROM t",
                "CREATE VIEW v AS SELECT id FROM few")
            .fill("t", 20, "n");
    for (Copy copy :
        List.of(
            Copy.of(source, create(), "v"),
            Copy.of(source, create(), "t").with("source.columns", "TOP 5 id"))) {
      ReplicationResult result = copy.with("chunkRows", 2).run();
      assertThat(List.of(result.rows(), (long) result.chunks())).containsExactly(5L, 1L);
    }
  }

  @Test
  default void aTableOnTheSameEngineGetsItsIndexesItsIdentityAndItsComputedColumn() {
    Db source =
        create(
            "CREATE TABLE t(id int IDENTITY(100,-5), a int, b int, twice AS (a * 2) PERSISTED, PRIMARY KEY NONCLUSTERED (id DESC))",
            "CREATE CLUSTERED INDEX by_a ON t(a)",
            "CREATE INDEX covering ON t(b DESC) INCLUDE (twice) WHERE b > 0 WITH (DATA_COMPRESSION = PAGE)",
            "INSERT INTO t(a, b) VALUES (1,1),(2,2)");
    Db sink = create();
    Copy copy = Copy.of(source, sink, "t");
    assertThat(copy.run().warnings()).isEmpty();
    copy.with("sink.disableIndex", true).run();
    assertThat(indexDetails(sink)).isNotEmpty().isEqualTo(indexDetails(source));
    assertThat(sink.run("INSERT INTO t(a, b) VALUES (3,3)").all("t"))
        .containsExactly("100|1|1|2", "90|3|3|6", "95|2|2|4");
  }

  @Test
  default void aUniqueIndexFromElsewhereTakesManyNullsAndIsCarriedOn() {
    Db source =
        postgres(
            "CREATE TABLE t(id text PRIMARY KEY, u int UNIQUE, note text)",
            "CREATE INDEX by_note ON t(note)",
            "INSERT INTO t VALUES ('a',NULL,''),('A',NULL,'')");
    Db sink = create();
    assertThat(Copy.of(source, sink, "t").run().warnings())
        .singleElement()
        .asString()
        .contains("by_note");
    assertThat(sink.all("t")).isEqualTo(source.all("t"));
    assertThat(sink.indexes("t")).hasSize(1);
    assertThat(Copy.of(sink, postgres(), "t").run().warnings()).isEmpty();
  }

  /** The server refuses a cascade that could form a cycle, and rolls back the whole transaction. */
  @Test
  default void aForeignKeyThatTheServerRefusesTakesNoOtherWithIt() {
    Db source =
        postgres(
            "CREATE TABLE p(id int PRIMARY KEY)",
            "CREATE TABLE t(id int PRIMARY KEY, p int CONSTRAINT a REFERENCES p ON DELETE RESTRICT, up int CONSTRAINT b REFERENCES t ON DELETE CASCADE)",
            "INSERT INTO t VALUES (1,NULL,1)");
    Db sink = create();
    assertThat(Copy.of(source, sink).with("source.tables", "*").run().warnings())
        .singleElement()
        .asString()
        .contains("t_b", "cascade");
    assertThat(sink.parents("t")).containsExactly("p");
    assertThat(sink.leftovers()).isEmpty();
  }

  @Test
  default void anUntrustedForeignKeyIsPutBackAsItWas() {
    Db sink =
        create(
            "CREATE TABLE p(id int PRIMARY KEY)",
            "CREATE TABLE c(p int)",
            "INSERT INTO c VALUES (9)",
            "ALTER TABLE c WITH NOCHECK ADD CONSTRAINT k FOREIGN KEY (p) REFERENCES p(id)");
    Copy.of(postgres("CREATE TABLE p AS SELECT 1 AS id"), sink, "p").run();
    assertThat(sink.rows("SELECT name, is_not_trusted FROM sys.foreign_keys"))
        .containsExactly("k|1");
  }

  @Test
  default void aSequenceThatADefaultCallsMovesPastTheKeysAndIsNotCarriedOver() {
    Db sink =
        create(
            "CREATE SEQUENCE s START WITH 1",
            "CREATE TABLE t(id bigint DEFAULT (NEXT VALUE FOR [dbo].[s]) PRIMARY KEY, n int)");
    Copy.of(postgres("CREATE TABLE t AS SELECT 41 AS id, 1 AS n"), sink, "t").run();
    assertThat(sink.run("INSERT INTO t(n) VALUES (2)").all("t")).containsExactly("41|1", "42|2");
    assertThat(Copy.of(sink, create(), "t").run().warnings())
        .singleElement()
        .asString()
        .contains("the default of id");
  }

  @Test
  default void anIdentityThatAMergeWouldHaveToChangeIsNamed() {
    Db sink = create("CREATE TABLE t(id {identity}, e int)", "INSERT INTO t(e) VALUES (5)");
    Copy copy =
        Copy.of(postgres("CREATE TABLE t AS SELECT 7 AS id, 5 AS e"), sink, "t")
            .with("mode", "incremental")
            .with("keyColumns", List.of("e"));
    assertThat(copy.failure()).contains("a different id", "(1, 7)");
    assertThat(sink.all("t")).containsExactly("1|5");
  }

  @Test
  default void anIndexThatDiscardsRowsIsRefused() {
    Db sink =
        create(
            "CREATE TABLE t(id int)",
            "CREATE UNIQUE INDEX quiet ON t(id) WITH (IGNORE_DUP_KEY = ON)");
    assertThat(Copy.of(postgres("CREATE TABLE t(id int)"), sink, "t").failure())
        .contains("quiet", "IGNORE_DUP_KEY");
  }

  @Test
  default void schemasAndNamesWithBracketsAndDotsAreMade() {
    Db source =
        create(
            "CREATE SCHEMA [s.'x]",
            "CREATE TABLE [s.'x].[a]].b]([c]]d] int PRIMARY KEY)",
            "CREATE TABLE [s.'x].e(id int PRIMARY KEY)",
            "INSERT INTO [s.'x].[a]].b] VALUES (1)");
    Db sink = create();
    Copy copy = Copy.of(source, sink).with("source.tables", "*.*");
    copy.run();
    copy.with("mode", "incremental").run();
    assertThat(sink.all("[s.'x].[a]].b]")).containsExactly("1");
    assertThat(sink.all("[s.'x].e")).isEmpty();
  }
}
