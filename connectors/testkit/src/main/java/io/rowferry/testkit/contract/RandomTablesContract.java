package io.rowferry.testkit.contract;

import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import io.rowferry.workflows.job.Mode;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

/** Seeded random tables arrive value for value, and come back the same. */
public interface RandomTablesContract extends SqlStoreUnderTest {
  @FromEverySource
  @Essential
  default void randomTablesMakeTheRoundTrip(TestDialect from) throws SQLException {
    roundTrip(from, 0, 6);
  }

  @FromEverySource
  @Tag("long")
  @Timeout(900)
  default void manyRandomTablesMakeTheRoundTrip(TestDialect from) throws SQLException {
    roundTrip(from, 6, 60);
  }

  private void roundTrip(TestDialect from, int firstSeed, int endSeed) throws SQLException {
    Db source = from.create();
    Db sink = create();
    Db back = from.create();
    for (int seed = firstSeed; seed < endSeed; seed++) {
      Random random = new Random(seed * 7919L);
      RandomTable table = new RandomTable("t" + seed, random);
      if (!supports(EMPTY_STRINGS)) {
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
