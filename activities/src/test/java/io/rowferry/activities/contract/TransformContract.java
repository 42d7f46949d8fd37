package io.rowferry.activities.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import io.rowferry.activities.testing.ManualRun;
import io.rowferry.activities.testing.OnEveryRoute;
import io.rowferry.activities.testing.Route;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Column transforms. */
interface TransformContract extends Subject {
  private static Db people(Db.Flavor flavor) {
    return flavor
        .create()
        .run(
            "CREATE TABLE t(id int PRIMARY KEY, name varchar(20), email varchar(30), amount decimal(9,3), card varchar(40), note text, gone int)",
            "INSERT INTO t VALUES (1,' straße ','A@Example.COM',2.345,'what do ya want for nothing?','n',1),(2,NULL,NULL,-2.345,NULL,NULL,2)");
  }

  @OnEveryRoute
  default void eachTransformChangesItsColumn(Route route) {
    Db sink = route.to().create();
    Copy.of(people(route.from()), sink, "t")
        .with("hashKey", "Jefe")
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
    Copy copy = Copy.of(people(flavor()), sink, "t").with("hashKey", "k");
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
  default void aConstantThatMakesANewColumnSaysSo() {
    assertThat(
            Copy.of(people(flavor()), create(), "t")
                .with("transforms", List.of("emial=constant:x"))
                .run()
                .warnings())
        .anyMatch(warning -> warning.contains("no column emial"));
  }
}
