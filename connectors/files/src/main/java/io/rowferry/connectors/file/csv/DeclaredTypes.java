package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Parses the parameter {@code columns.types}, which lists a JDBC type name for each field. */
final class DeclaredTypes {
  static final String PARAMETER = "columns.types";

  private DeclaredTypes() {}

  /** Returns an empty list if the parameter is not set. */
  static List<ValueType> of(FileParameters parameters) {
    return parameters.text(PARAMETER).stream()
        .flatMap(list -> Stream.of(list.split(",", -1)))
        .map(name -> type(name.strip().toUpperCase(Locale.ROOT)))
        .toList();
  }

  private static ValueType type(String name) {
    return switch (name) {
      case "VARCHAR", "CHAR", "LONGVARCHAR" -> ValueType.of(Kind.TEXT).with(Trait.NUL);
      case "TINYINT", "SMALLINT" -> ValueType.precise(Kind.INTEGER, 16);
      case "INTEGER" -> ValueType.precise(Kind.INTEGER, 32);
      case "BIGINT" -> ValueType.precise(Kind.INTEGER, 64);
      case "NUMERIC", "DECIMAL" -> ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY);
      case "DOUBLE", "FLOAT" -> ValueType.precise(Kind.FLOAT, 64).with(Trait.NAN, Trait.INFINITY);
      case "DATE" -> ValueType.of(Kind.DATE);
      case "TIME", "TIMESTAMP" -> ValueType.precise(Kind.valueOf(name), 9);
      case "BOOLEAN" -> ValueType.of(Kind.BOOLEAN);
      default ->
          throw StoreException.permanent(
              "The parameter "
                  + PARAMETER
                  + " has '"
                  + name
                  + "', but the valid types are VARCHAR, CHAR, LONGVARCHAR, TINYINT, SMALLINT, INTEGER, BIGINT, NUMERIC, DECIMAL, DOUBLE, FLOAT, DATE, TIME, TIMESTAMP and BOOLEAN.");
    };
  }
}
