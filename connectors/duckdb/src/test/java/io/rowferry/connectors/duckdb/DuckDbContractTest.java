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
 * The overrides show what happens in place of the sequences and foreign keys that DuckDB does not
 * get.
 */
@ShortFormInCi
class DuckDbContractTest implements SqlStoreContract {
  private static final String PARENT = "CREATE TABLE p(id int PRIMARY KEY, v int)";
  private static final String CHILD = "CREATE TABLE c(id int PRIMARY KEY, p int REFERENCES p(id))";

  @Override
  public TestDialect dialect() {
    return DuckDbTestDialect.DUCKDB_WITH_KEYS;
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
