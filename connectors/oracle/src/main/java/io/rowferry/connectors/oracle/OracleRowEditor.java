package io.rowferry.connectors.oracle;

import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlRowEditor;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import java.util.List;

final class OracleRowEditor extends SqlRowEditor {
  private final OracleBinders binders;

  OracleRowEditor(SqlConnection connection, SinkSession sink, OracleCatalog catalog) {
    super(connection, sink);
    binders =
        connection.call(jdbc -> new OracleBinders(jdbc, catalog.nonUnicodeCharset().orElse(null)));
  }

  @Override
  protected List<Binder> binders(TableName table, List<Column> columns) {
    return columns.stream().map(binders::of).map(OracleRowEditor::orNull).toList();
  }

  @Override
  protected String value(Column column) {
    return OracleBinders.placeholder(column);
  }

  /** A LOB cannot be compared with {@code =}. */
  @Override
  protected String exactlyEqual(Column column) {
    String name = dialect.quote(column.name());
    if (OracleTypes.isLob(column)) {
      return "DBMS_LOB.COMPARE(" + name + ", " + value(column) + ") = 0";
    }
    return equal(column);
  }

  /** Casts to the CHAR type, because a padded value does not equal a shorter bound string. */
  @Override
  protected String comparand(Column column) {
    return column.type().has(Trait.PADDED) && column.type().kind() == Kind.TEXT
        ? "CAST(? AS " + column.nativeType() + ")"
        : value(column);
  }

  @Override
  protected String deleteOne(TableName table, String condition) {
    return "DELETE FROM " + dialect.qualified(table) + " WHERE " + condition + " AND ROWNUM = 1";
  }

  private static Binder orNull(OracleBinders.Binder binder) {
    return (statement, at, batch, row, column) -> {
      byte[] cell = batch.cell(row, column);
      if (cell == null) {
        statement.setNull(at, binder.nullType());
      } else {
        binder.setter().set(statement, at, cell);
      }
    };
  }
}
