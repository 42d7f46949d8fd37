package io.rowferry.activities.migration;

import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares the rows that a check's two queries return. */
final class ResultComparer {
  private static final int BATCH_ROWS = 1000;

  private ResultComparer() {}

  /** Describes the difference, if there is one. */
  static Optional<String> compare(ResultCheck check, SourceSession source, SourceSession target) {
    return digest(source, check.sourceQuery()).equals(digest(target, check.targetQuery()))
        ? Optional.empty()
        : Optional.of("The source and the target return different rows.");
  }

  /** The sum of the rows' hashes, which does not depend on their order. */
  private static BigInteger digest(SourceSession session, String query) {
    Selection all =
        new Selection(new TableName("", "query"), false, query, null, null, null, List.of());
    List<Column> columns = session.shape(all).columns();
    RowStream rows = session.read(all.withColumns(columns), ChunkPlan.EVERYTHING, BATCH_ROWS);
    BigInteger sum = BigInteger.ZERO;
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int row = 0; row < batch.rows(); row++) {
        List<@Nullable String> cells = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
          cells.add(batch.text(row, column));
        }
        sum = sum.add(new BigInteger(LedgerText.digest(LedgerText.write(cells)), 16));
      }
    }
    return sum;
  }
}
