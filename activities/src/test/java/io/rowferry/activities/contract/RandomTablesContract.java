package io.rowferry.activities.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.testing.Copy;
import io.rowferry.activities.testing.Db;
import io.rowferry.activities.testing.OnEveryRoute;
import io.rowferry.activities.testing.Route;
import io.rowferry.workflows.job.Mode;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Seeded random tables arrive value for value, and come back the same. */
interface RandomTablesContract extends Subject {
  @OnEveryRoute
  default void randomTablesMakeTheRoundTrip(Route route) throws SQLException {
    roundTrip(route, 0, 6);
  }

  @OnEveryRoute
  @Tag("long")
  @Timeout(900)
  default void manyRandomTablesMakeTheRoundTrip(Route route) throws SQLException {
    roundTrip(route, 6, 60);
  }

  private static void roundTrip(Route route, int firstSeed, int endSeed) throws SQLException {
    Db source = route.from().create();
    Db sink = route.to().create();
    Db back = route.from().create();
    for (int seed = firstSeed; seed < endSeed; seed++) {
      Random random = new Random(seed * 7919L);
      RandomTable table = new RandomTable("t" + seed, random);
      if (route.to().isOracle()) {
        table.fillEmptyTexts();
      }
      table.create(back);
      table.create(source);
      table.fill(source);
      Mode mode =
          table.hasKey()
              ? List.of(Mode.values()).get(random.nextInt(Mode.values().length))
              : Mode.COMPLETE;
      Copy.of(source, sink, "t" + seed)
          .with("mode", mode)
          .with("chunkRows", 10 + random.nextInt(50))
          .with("fetchSize", 1 + random.nextInt(20))
          .run();
      assertThat(table.read(sink))
          .as("seed %d, there", seed)
          .containsExactlyInAnyOrderElementsOf(table.rows());
      Copy.of(sink, back, "t" + seed).with("mode", mode).run();
      assertThat(table.read(back))
          .as("seed %d, back", seed)
          .containsExactlyInAnyOrderElementsOf(table.rows());
    }
  }
}
