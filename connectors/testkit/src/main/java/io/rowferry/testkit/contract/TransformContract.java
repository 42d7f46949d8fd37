package io.rowferry.testkit.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.testkit.TestDialect;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Column transforms. */
public interface TransformContract extends SqlStoreUnderTest {
  private static Db people(TestDialect dialect) {
    return dialect.create(
        "CREATE TABLE t(id int PRIMARY KEY, name varchar(20), email varchar(30), amount decimal(9,3), card varchar(40), note text, gone int)",
        "INSERT INTO t VALUES (1,' straße ','A@Example.COM',2.345,'what do ya want for nothing?','n',1),(2,NULL,NULL,-2.345,NULL,NULL,2)");
  }

  @FromEverySource
  @Essential
  default void eachTransformChangesItsColumn(TestDialect from) {
    Db sink = create();
    Copy.of(people(from), sink, "t")
        .with("hashKey", "Jefe")
        .with("sink.addColumns", true)
        .with(
            "transforms",
            List.of(
                "name=trim",
                "name=upper",
                "name=rename:title",
                "t.EMAIL=lower",
                "amount=round:2",
                "card=hash",
                "note=null",
                "gone=drop",
                "origin=constant:it's a:b"))
        .run();
    // The hash is RFC 4231's second test case.
    assertThat(sink.all("t"))
        .containsExactly(
            "1|STRASSE|a@example.com|2.35|5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843|<null>|it's a:b",
            "2|<null>|<null>|-2.35|<null>|<null>|it's a:b");
    assertThat(sink.rows("SELECT title FROM t")).contains("STRASSE");
  }

  @Test
  default void aTransformThatFitsNoColumnIsRefused() {
    Db sink = create();
    Copy copy = Copy.of(people(dialect()), sink, "t").with("hashKey", "k");
    assertThat(copy.with("transforms", List.of("crad=hash")).failure()).contains("crad");
    assertThat(copy.with("transforms", List.of("id=upper")).failure()).contains("id=upper", "text");
    assertThat(sink.tables()).isEmpty();
  }

  @Test
  default void aMaskedKeyNeverReachesTheSinkNotEvenAsAChunksBound() {
    Db source =
        create("CREATE TABLE t(email varchar(30) PRIMARY KEY, n int)")
            .fill("t", 10, "'secret' || n, n");
    Db sink = create();
    try (ManualRun run =
        new ManualRun(
            Copy.of(source, sink, "t")
                .with("hashKey", "k")
                .with("transforms", List.of("email=hash"))
                .with("chunkRows", 3))) {
      assertThat(sink.all("rowferry_ledger"))
          .isNotEmpty()
          .noneMatch(record -> record.contains("secret"));
      run.complete();
    }
    assertThat(sink.all("t")).hasSize(10).allMatch(row -> row.matches("[0-9a-f]{64}\\|\\d+"));
  }

  @Test
  default void aConstantMakesANewColumnOnlyIfTheJobAllowsItAndSaysSo() {
    Db sink = create();
    Copy copy =
        Copy.of(people(dialect()), sink, "t").with("transforms", List.of("emial=constant:x"));
    assertThat(copy.failure()).contains("no column emial", "--sink-add-columns");
    assertThat(sink.tables()).isEmpty();
    assertThat(copy.with("sink.addColumns", true).run().warnings())
        .anyMatch(warning -> warning.contains("no column emial"));
  }
}
