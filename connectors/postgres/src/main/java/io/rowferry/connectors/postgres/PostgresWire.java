package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.batch.WireStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import java.util.List;
import java.util.stream.IntStream;

/** Reads by binary COPY, and has the server hash rows in that same form. */
record PostgresWire(PostgresSource source) implements SourceSession.WireReader {
  /** OFFSET keeps the planner from making each row's bytes once for every use of them. */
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
  public void digest(Selection selection, String chunk, SourceSession.WireRows rows) {
    List<Column> columns = selection.columns();
    List<String> names = IntStream.range(0, columns.size()).mapToObj(place -> "c" + place).toList();

    String cells =
        IntStream.range(0, columns.size())
            .mapToObj(place -> names.get(place) + cast(columns.get(place)))
            .collect(joining(", "));
    String records =
        "SELECT record_send(ROW(%s)) FROM (%s) rowferry_cells(%s)"
            .formatted(cells, source.selectAsIs(selection, chunk), String.join(", ", names));
    source
        .link()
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

  /** A record's bytes name its types by number, and a user's type has another in each database. */
  private static String cast(Column column) {
    if (!column.nativeType().contains(".")) {
      return "";
    }
    return "enum".equals(column.wireType()) ? "::text" : "::" + column.wireType();
  }
}
