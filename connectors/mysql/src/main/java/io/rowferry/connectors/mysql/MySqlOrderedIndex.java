package io.rowferry.connectors.mysql;

import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.schema.NameRules;
import io.rowferry.connectors.schema.TargetIndex;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Writes the ALTER TABLE clauses for a B-tree index. An expression is indexed through an invisible
 * virtual column, because MariaDB cannot index one directly and MySQL cannot index a long text that
 * way.
 */
record MySqlOrderedIndex(
    SqlDialect dialect, ServerFlavor server, NameRules names, TargetIndex index) {
  /** An index key holds 3,072 bytes, and a character takes up to four. */
  private static final int KEY_CHARACTERS = 768;

  /** The most that a number or a time takes, in those characters. */
  private static final int FIXED_CHARACTERS = 8;

  String clauses(PlannedObject.Builder object) {
    List<TargetIndex.Key> keys = new ArrayList<>(index.keys());
    if (index.condition() != null && index.unique()) {
      // A key with a NULL is never a duplicate, so the rows outside the condition stay free.
      keys.add(
          new TargetIndex.Key(
              "(CASE WHEN " + index.condition() + " THEN 1 END)",
              true,
              ExpressionType.BOOLEAN,
              0,
              false));
    } else if (index.condition() != null) {
      object.note("It covers all rows, because the target has no partial indexes.");
    }
    if (index.nullsEqual()) {
      object.different("It accepts several rows with NULL in the same key.");
    }
    long limit = lengthLimit(keys);
    List<String> clauses = new ArrayList<>();
    List<String> parts = new ArrayList<>();
    for (TargetIndex.Key key : keys) {
      String column = key.text();
      ValueType type = key.type().value();
      if (key.computed()) {
        column = names.legal(index.name() + "_key" + (parts.size() + 1));
        String sql = MySqlTypes.widen(type, limit, index.unique(), server.exactCollation());
        type = server.type(sql);
        clauses.add(
            "ADD COLUMN "
                + dialect.quote(column)
                + " "
                + sql
                + " AS "
                + key.text()
                + " VIRTUAL INVISIBLE");
        object.note("It indexes the new invisible column " + column + ".");
        if (index.unique() && isVarying(type) && key.type().value().length() != type.length()) {
          object.different("It refuses a row whose key is longer than " + type.length() + ".");
        }
      }
      boolean tooLong =
          !index.unique() && isVarying(type) && (type.length() == 0 || type.length() > limit);
      long prefix = key.prefix() > 0 ? key.prefix() : tooLong ? limit : 0;
      parts.add(
          dialect.quote(column)
              + (prefix == 0 ? "" : "(" + prefix + ")")
              + (key.descending() ? " DESC" : ""));
    }
    clauses.add(
        "ADD "
            + (index.unique() ? "UNIQUE " : "")
            + "KEY "
            + dialect.quote(index.name())
            + " ("
            + String.join(", ", parts)
            + ")");
    return String.join(", ", clauses);
  }

  /** The characters that each text or binary key may have. */
  private static long lengthLimit(List<TargetIndex.Key> keys) {
    long varying = keys.stream().filter(key -> isVarying(key.type().value())).count();
    return (KEY_CHARACTERS - FIXED_CHARACTERS * (keys.size() - varying)) / Math.max(1, varying);
  }

  private static boolean isVarying(ValueType type) {
    return type.labels().isEmpty()
        && Set.of(Kind.TEXT, Kind.BINARY, Kind.JSON, Kind.OTHER, Kind.UUID).contains(type.kind());
  }
}
