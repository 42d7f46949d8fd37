package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.WireReader;
import io.rowferry.connectors.source.WireRows;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.stream.IntStream;

/** Reads rows with binary COPY, and computes checksums of the same binary format on the server. */
record PostgresWire(PostgresSource source) implements WireReader {
  /**
   * OFFSET 0 stops the planner from inlining the subquery, which would compute each row's bytes
   * once for every use.
   */
  private static final String SUM =
      """
      SELECT count(*), coalesce(sum(length(bytes)), 0),
        coalesce(sum(hash_array_extended(ARRAY[bytes], 1)), 0), coalesce(sum(hash_array_extended(ARRAY[bytes], 2)), 0)
      FROM (%s OFFSET 0) rowferry_rows(bytes)""";

  @Override
  public WireStream read(Selection selection, String chunk) {
    return new CopyBinaryRows(source.copy(source.selectAsIs(selection, chunk), " (FORMAT binary)"));
  }

  @Override
  public void digest(Selection selection, String chunk, WireRows rows) {
    List<Column> columns = selection.columns();
    List<String> names = IntStream.range(0, columns.size()).mapToObj(index -> "c" + index).toList();

    String cells =
        IntStream.range(0, columns.size())
            .mapToObj(index -> names.get(index) + cast(columns.get(index)))
            .collect(joining(", "));
    String records =
        "SELECT record_send(ROW(%s)) FROM (%s) rowferry_cells(%s)"
            .formatted(cells, source.selectAsIs(selection, chunk), String.join(", ", names));
    source
        .connection()
        .inspect(
            SUM.formatted(records),
            sum -> {
              sum.next();
              rows.acceptSum(
                  sum.getLong(1),
                  sum.getLong(2),
                  sum.getBigDecimal(3).longValue(),
                  sum.getBigDecimal(4).longValue());
              return true;
            });
  }

  /**
   * Casts a user-defined type to a built-in one. A record's binary format includes type OIDs, and a
   * user-defined type has a different OID in each database.
   */
  private static String cast(Column column) {
    if (!column.nativeType().contains(".")) {
      return "";
    }
    return "enum".equals(column.wireType()) ? "::text" : "::" + column.wireType();
  }
}
