package io.rowferry.connectors.duckdb;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.sql.SqlKeyLookups;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.Set;

final class DuckDbKeyLookups extends SqlKeyLookups {
  private static final Set<Kind> COMPARABLE =
      EnumSet.of(
          Kind.INTEGER,
          Kind.DECIMAL,
          Kind.TEXT,
          Kind.UUID,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.INSTANT,
          Kind.BINARY);

  DuckDbKeyLookups(DuckDbSplitter splitter) {
    super(splitter);
  }

  @Override
  public boolean canFindBy(Column column) {
    return COMPARABLE.contains(column.type().kind());
  }

  @Override
  protected String literal(Column column, byte[] cell) {
    if (column.type().kind() == Kind.BINARY) {
      return "unhex('" + HexFormat.of().formatHex(cell) + "')";
    }
    String text = new String(cell, UTF_8);
    return "TRY_CAST("
        + dialect.literal(column.type().has(Trait.FAR_DATES) ? DuckDbMoments.toDuckDb(text) : text)
        + " AS "
        + column.nativeType()
        + ")";
  }
}
