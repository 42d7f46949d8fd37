package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sink.EnumTypes;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.List;

record PostgresEnumTypes(SqlConnection connection) implements EnumTypes {

  @Override
  public List<String> labels(String type) {
    return connection.texts(
        "SELECT enumlabel FROM pg_enum WHERE enumtypid = to_regtype(?) ORDER BY enumsortorder",
        type);
  }

  @Override
  public String renameLabel(String type, String from, String to) {
    return "ALTER TYPE " + type + " RENAME VALUE " + literal(from) + " TO " + literal(to);
  }

  @Override
  public String addLabel(String type, String label, boolean before, String existing) {
    return "ALTER TYPE "
        + type
        + " ADD VALUE IF NOT EXISTS "
        + literal(label)
        + (before ? " BEFORE " : " AFTER ")
        + literal(existing);
  }

  private String literal(String text) {
    return connection.dialect().literal(text);
  }
}
