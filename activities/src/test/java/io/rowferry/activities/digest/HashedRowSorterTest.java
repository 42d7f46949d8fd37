package io.rowferry.activities.digest;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashedRowSorterTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 2_000, 30_000, 100_000_000})
  void givesBackEveryRowInOrderWhateverTheMemory(long memory) {
    RowHasher hasher =
        new RowHasher(List.of(Column.neutral("id", ValueType.of(Kind.TEXT), true)), List.of("id"));
    BitSet kept = BitSet.valueOf(new long[] {1});
    List<HashedRow> given = new ArrayList<>();
    List<HashedRow> sorted = new ArrayList<>();
    try (HashedRowSorter sorter = new HashedRowSorter(memory, () -> {})) {
      for (int n = 0; n < 3000; n++) {
        RowBatch batch = new RowBatch(1, 1);
        batch.addText(n % 100 == 0 ? null : "row " + n % 2500);
        hasher.hash(batch, 0, RowHasher.NONE_REFUSED);
        given.add(hasher.candidate(batch, 0, RowHasher.NONE_REFUSED, kept));
        sorter.add(given.get(n));
      }
      sorter.sorted().forEachRemaining(sorted::add);
    }

    assertThat(describe(sorted))
        .isEqualTo(describe(given.stream().sorted(HashedRow.ORDER).toList()));
  }

  private static List<String> describe(List<HashedRow> rows) {
    return rows.stream()
        .map(row -> row.key() + " " + row.isKeyed() + " " + Arrays.toString(row.cell(0)))
        .toList();
  }
}
