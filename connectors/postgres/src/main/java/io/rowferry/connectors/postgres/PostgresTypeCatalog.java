package io.rowferry.connectors.postgres;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Resolves domains and arrays to the type that a column really holds. The search path must be
 * empty, so that names are qualified.
 */
final class PostgresTypeCatalog {
  private static final String TYPE =
      """
      SELECT t.typtype, n.nspname, format_type(t.oid, NULL), t.typbasetype::int8, t.typtypmod,
             format_type(t.typbasetype, t.typtypmod), CASE WHEN t.typcategory = 'A' AND t.typtype = 'b' THEN t.typelem::int8 ELSE 0 END,
             ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder),
             concat(' COLLATE ' || NULLIF(NULLIF(t.typcollation, 0), 100)::regcollation::text, ' DEFAULT ' || pg_get_expr(t.typdefaultbin, 0), CASE WHEN t.typnotnull THEN ' NOT NULL' END,
                    (SELECT string_agg(' CONSTRAINT ' || quote_ident(conname) || ' ' || replace(pg_get_constraintdef(oid), ' NOT VALID', ''), '' ORDER BY oid)
                     FROM pg_constraint WHERE contypid = t.oid AND contype = 'c'))
      FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace WHERE t.oid = ?::int8::oid
      """;
  private static final long FIRST_USER_OID = 16_384;

  private final SqlConnection connection;

  /** A resolved type, with the user-defined types that it depends on, innermost first. */
  record Resolved(ValueType type, @Nullable String wireType, List<NativeParts.UserType> needs) {}

  private record TypeInfo(
      String category,
      String schema,
      String name,
      long base,
      String formattedBase,
      long element,
      List<String> labels,
      String rules) {}

  PostgresTypeCatalog(SqlConnection connection) {
    this.connection = connection;
  }

  Resolved resolve(long oid, String formatted, String column) {
    if (oid < FIRST_USER_OID) {
      return new Resolved(
          PostgresTypes.parse(formatted), PostgresTypes.wireType(formatted), List.of());
    }
    TypeInfo info =
        connection
            .query(
                TYPE,
                row ->
                    new TypeInfo(
                        row.getString(1),
                        row.getString(2),
                        row.getString(3),
                        row.getLong(4),
                        row.getString(6),
                        row.getLong(7),
                        PostgresCatalog.texts(row, 8),
                        row.getString(9)),
                oid)
            .get(0);
    ValueType other = ValueType.of(Kind.OTHER);
    if (info.element() != 0) {
      Resolved element = resolve(info.element(), formatted.replace("[]", ""), column);
      // An array of a domain rounds its values like an array of the domain's base type.
      return new Resolved(
          element.wireType() == null
              ? other.with(Trait.COERCES)
              : PostgresTypes.parse(element.wireType() + "[]"),
          null,
          element.needs());
    }
    if (info.category().equals("d")) {
      Resolved base = resolve(info.base(), info.formattedBase(), column);
      List<NativeParts.UserType> needs = new ArrayList<>(base.needs());
      needs.add(
          need(
              info,
              column,
              "CREATE DOMAIN " + info.name() + " AS " + info.formattedBase() + info.rules()));
      return new Resolved(base.type(), base.wireType(), needs);
    }
    if (info.category().equals("e")) {
      String labels =
          info.labels().stream().map(connection.dialect()::literal).collect(joining(", "));
      return new Resolved(
          ValueType.sized(Kind.TEXT, 63).withLabels(info.labels()),
          "enum",
          List.of(need(info, column, "CREATE TYPE " + info.name() + " AS ENUM (" + labels + ")")));
    }
    if (isCitext(info.name())) {
      return new Resolved(ValueType.of(Kind.TEXT), null, List.of(need(info, column, null)));
    }
    return new Resolved(
        // The fields of a composite and the bounds of a range have their own types, which may
        // change a value.
        info.category().equals("b") ? other : other.with(Trait.COERCES),
        null,
        List.of(need(info, column, null)));
  }

  static boolean isCitext(String qualifiedName) {
    return qualifiedName.matches("(.*\\.)?citext");
  }

  private static NativeParts.UserType need(
      TypeInfo info, String column, @Nullable String statement) {
    return new NativeParts.UserType(info.schema(), info.name(), column, statement);
  }
}
