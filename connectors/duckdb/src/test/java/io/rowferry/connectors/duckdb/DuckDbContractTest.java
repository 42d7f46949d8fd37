package io.rowferry.connectors.duckdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.testkit.contract.Essential;
import io.rowferry.testkit.contract.FromEverySource;
import io.rowferry.testkit.contract.ShortFormInCi;
import io.rowferry.testkit.contract.SqlStoreContract;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The overrides show what happens in place of the keys, sequences and foreign keys that DuckDB does
 * not get.
 */
@ShortFormInCi
class DuckDbContractTest implements SqlStoreContract {
  private static final String NO_KEYS = "Not carried over to main.t: its keys and indexes";
  private static final String PARENT = "CREATE TABLE p(id int PRIMARY KEY, v int)";
  private static final String CHILD = "CREATE TABLE c(id int PRIMARY KEY, p int REFERENCES p(id))";

  @Override
  public TestDialect dialect() {
    return DuckDbTestDialect.DUCKDB;
  }

  @Override
  @FromEverySource
  @Essential
  public void foreignKeysDoNotBreakAReload(TestDialect from) {
    Db source =
        from.create(PARENT, CHILD, "INSERT INTO p VALUES (1,1)", "INSERT INTO c VALUES (1,1)");
    Db sink = create();
    Copy copy = Copy.of(source, sink).with("source.tables", List.of("c", "p"));
    assertThat(copy.run().warnings())
        .filteredOn(warning -> warning.contains("foreign key"))
        .singleElement()
        .asString()
        .contains("the foreign key to main.p");
    for (String mode : List.of("complete", "complete-atomic", "incremental")) {
      copy.with("mode", mode).run();
      assertThat(List.of(sink.all("p"), sink.all("c"), sink.parents("c")))
          .containsExactly(List.of("1|1"), List.of("1|1"), List.of());
    }
  }

  @Override
  @FromEverySource
  public void aCreatedTableHasItsKeysIndexesAndNullability(TestDialect from) {
    if (createsKeys()) {
      SqlStoreContract.super.aCreatedTableHasItsKeysIndexesAndNullability(from);
      return;
    }
    Db source =
        from.create(
            "CREATE TABLE t(id int PRIMARY KEY, code varchar(9) NOT NULL UNIQUE, v int)",
            "CREATE INDEX by_v ON t(v)",
            "INSERT INTO t VALUES (1,'a',NULL)");
    Db sink = create();
    assertThat(Copy.of(source, sink, "t").run().warnings())
        .singleElement()
        .asString()
        .contains(NO_KEYS);
    assertThat(sink.indexes("t")).isEmpty();
    for (String broken : List.of("(NULL,'b',1)", "(2,NULL,1)")) {
      assertThatThrownBy(() -> sink.run("INSERT INTO t VALUES " + broken))
          .hasMessageContaining("NOT NULL");
    }
    assertThat(sink.run("INSERT INTO t VALUES (1,'a',2)").all("t"))
        .containsExactly("1|a|2", "1|a|<null>");
  }

  @Override
  @Test
  public void rowsThatBreakACreatedTablesUniqueIndexFailEveryRun() {
    if (createsKeys()) {
      SqlStoreContract.super.rowsThatBreakACreatedTablesUniqueIndexFailEveryRun();
      return;
    }
    Db source =
        postgres(
            "CREATE TABLE t(id int PRIMARY KEY, e varchar(9) UNIQUE)",
            "INSERT INTO t VALUES (1,'a'),(2,'A')");
    Db sink = create();
    assertThat(Copy.of(source, sink, "t").with("transforms", List.of("e=lower")).run().warnings())
        .singleElement()
        .asString()
        .contains(NO_KEYS);
    assertThat(sink.all("t")).containsExactly("1|a", "2|a");
  }

  private boolean createsKeys() {
    return dialect().equals(DuckDbTestDialect.DUCKDB_WITH_KEYS);
  }

  /** The table has rows, so the new ones are staged. */
  @Test
  @Essential
  void aDuplicateKeyGoesToRejectsWhenAKeyedTableIsReplaced() {
    Db source = create("CREATE TABLE t(id int, v int)", "INSERT INTO t VALUES (1,5),(2,5),(3,6)");
    Db sink =
        create(
            "CREATE TABLE t(id int PRIMARY KEY, v int UNIQUE CHECK (v > 0))",
            "INSERT INTO t VALUES (9,9)");
    assertThat(Copy.of(source, sink, "t").with("maxRejects", 1).run().rejected()).isOne();
    assertThat(sink.all("t")).containsExactly("1|5", "3|6");
  }

  @Override
  @Test
  public void aCycleOfForeignKeysReloads() {
    Db source =
        postgres(
            "CREATE TABLE a(id int PRIMARY KEY, up int REFERENCES a)",
            "INSERT INTO a VALUES (1,2),(2,1)");
    Db sink = create();
    for (String mode : List.of("complete", "complete", "incremental")) {
      Copy.of(source, sink, "a").with("mode", mode).with("chunkRows", 1).run();
      assertThat(sink.all("a")).containsExactly("1|2", "2|1");
    }
  }

  @Override
  @Test
  public void rowsThatBreakACreatedTablesForeignKeyFailEveryRun() {
    Db source =
        postgres("CREATE TABLE c(id int PRIMARY KEY, p int)", "INSERT INTO c VALUES (7,1),(8,2)");
    Db sink = create(PARENT, CHILD, "INSERT INTO p VALUES (1,1)");
    assertThat(Copy.of(source, sink, "c").failure()).contains("id=8", "foreign key");
    assertThat(sink.all("c")).isEmpty();
  }

  @Override
  @Test
  public void aTableOutsideTheJobIsNeverEmptiedNorSilentlyOrphaned() {
    Db source = create(PARENT, "INSERT INTO p VALUES (1,5),(2,5)");
    Db sink = create(PARENT, CHILD, "INSERT INTO p VALUES (1,1)", "INSERT INTO c VALUES (1,1)");
    assertThat(Copy.of(source, sink, "p").failure()).contains("foreign key");
    assertThat(sink.all("p")).containsExactly("1|1");
    Copy.of(source, sink, "p").with("mode", "incremental").run();
    assertThat(List.of(sink.all("p"), sink.all("c")))
        .containsExactly(List.of("1|5", "2|5"), List.of("1|1"));
  }

  @Override
  @Test
  public void theSameEngineGetsDefaultsChecksAndIdentity() {
    Db source =
        create(
            "CREATE TABLE t(id {identity}, s text DEFAULT 'dflt', n int CHECK (n > 0))",
            "INSERT INTO t(n) VALUES (1),(2)");
    Db sink = create();
    assertThat(Copy.of(source, sink, "t").run().warnings())
        .singleElement()
        .asString()
        .contains("the automatic numbering of id");
    assertThat(sink.run("INSERT INTO t(id, n) VALUES (3, 9)").all("t"))
        .containsExactly("1|dflt|1", "2|dflt|2", "3|dflt|9");
    assertThatThrownBy(() -> sink.run("INSERT INTO t(id, n) VALUES (4, 0)"))
        .hasMessageContaining("CHECK");
  }
}
