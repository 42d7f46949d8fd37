package io.rowferry.connectors.sqlite;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.sink.TypeLookup;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** SQLite takes any word as a type, so a mistyped name would go unnoticed without this list. */
final class SqliteTypeLookup implements TypeLookup {
  private static final Pattern TYPE =
      Pattern.compile(
          "(?i)((tiny|small|big)?int|integer|real|float|double|text|(var)?char|clob|blob|boolean|numeric|decimal"
              + "|date|time|datetime|timestamp|timestamptz|uuid) ?(\\([\\d, ]+\\))?");

  @Override
  public Optional<TargetType> find(String name) {
    return Optional.of(name.toUpperCase(Locale.ROOT))
        .filter(TYPE.asMatchPredicate())
        .map(sql -> TargetType.of(sql, SqliteTypes.parse(sql), Collation.EXACT));
  }

  @Override
  public List<String> widest() {
    return List.of("NUMERIC", "TEXT", "BLOB");
  }
}
