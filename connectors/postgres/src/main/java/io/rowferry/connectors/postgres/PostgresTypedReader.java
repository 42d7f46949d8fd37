package io.rowferry.connectors.postgres;

import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.TypedReader;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.postgresql.core.Oid;
import org.postgresql.jdbc.PgResultSet;

/** Reads with binary COPY, which also spares the server the formatting of numbers and times. */
record PostgresTypedReader(PostgresSource source) implements TypedReader {
  /**
   * Prints a value exactly as a text COPY does. A cast to text would differ for some types, and IS
   * NULL is also true of a composite whose fields are NULL.
   */
  private static final String PRINTED =
      "CASE WHEN pg_catalog.num_nonnulls(%1$s) = 1 THEN pg_catalog.concat(%1$s) END";

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows, BitSet typed) {
    List<Column> columns = selection.columns();
    int[] types = currentTypes(selection);
    Set<String> printed = new HashSet<>();
    for (int position = 0; position < types.length; position++) {
      Column column = columns.get(position);
      Kind kind = column.type().kind();
      if (!BinaryField.decodes(column.type(), types[position])
          || (kind == Kind.FLOAT && !typed.get(position))) {
        if (!isPrintedAsCell(kind)) {
          return source.read(selection, chunk, batchRows);
        }
        printed.add(column.name());
      }
    }
    List<BinaryField> fields = new ArrayList<>();
    for (int position = 0; position < types.length; position++) {
      Column column = columns.get(position);
      fields.add(
          new BinaryField(
              printed.contains(column.name()) ? Oid.TEXT : types[position],
              column.type(),
              typed.get(position)));
    }
    String query =
        source.selectWith(
            selection,
            chunk,
            column ->
                printed.contains(column.name())
                    ? PRINTED.formatted(source.readExpression(column))
                    : source.readExpression(column));
    return new CopyTypedRows(source.copy(query, " (FORMAT binary)"), fields, batchRows);
  }

  /**
   * Returns the OID of each column's type, or of a domain's base type. A binary COPY does not name
   * its types, and a column may have been altered since the run was planned. This query also locks
   * the tables, so the types stay as they are.
   */
  private int[] currentTypes(Selection selection) {
    return source
        .connection()
        .inspect(
            source.selectWith(selection, "1 = 0", source::readExpression),
            result -> {
              int[] types = new int[selection.columns().size()];
              for (int column = 0; column < types.length; column++) {
                types[column] = result.unwrap(PgResultSet.class).getColumnOID(column + 1);
              }
              return types;
            });
  }

  /** Whether the server's text for a value of this kind needs no change to be a cell. */
  private static boolean isPrintedAsCell(Kind kind) {
    return kind != Kind.BOOLEAN && kind != Kind.BINARY && kind != Kind.INSTANT;
  }
}
