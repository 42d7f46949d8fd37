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

/** Looks through domains and arrays to what a column really holds. Needs an empty search path. */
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

  private final SqlConnection link;

  /** A type's meaning, and the user-defined types that it is made of, innermost first. */
  record Resolved(ValueType type, @Nullable String wireType, List<NativeParts.UserType> needs) {}

  private record Facts(
      String category,
      String schema,
      String name,
      long base,
      String formattedBase,
      long element,
      List<String> labels,
      String rules) {}

  PostgresTypeCatalog(SqlConnection link) {
    this.link = link;
  }

  Resolved resolve(long oid, String formatted, String column) {
    if (oid < FIRST_USER_OID) {
      return new Resolved(
          PostgresTypes.parse(formatted), PostgresTypes.wireType(formatted), List.of());
    }
    Facts facts =
        link.query(
                TYPE,
                row ->
                    new Facts(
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
    if (facts.element() != 0) {
      Resolved element = resolve(facts.element(), formatted.replace("[]", ""), column);
      // An array of a domain rounds as an array of the domain's base does.
      return new Resolved(
          element.wireType() == null
              ? other.with(Trait.COERCES)
              : PostgresTypes.parse(element.wireType() + "[]"),
          null,
          element.needs());
    }
    if (facts.category().equals("d")) {
      Resolved base = resolve(facts.base(), facts.formattedBase(), column);
      List<NativeParts.UserType> needs = new ArrayList<>(base.needs());
      needs.add(
          need(
              facts,
              column,
              "CREATE DOMAIN " + facts.name() + " AS " + facts.formattedBase() + facts.rules()));
      return new Resolved(base.type(), base.wireType(), needs);
    }
    if (facts.category().equals("e")) {
      String labels = facts.labels().stream().map(link.dialect()::literal).collect(joining(", "));
      return new Resolved(
          ValueType.sized(Kind.TEXT, 63).withLabels(facts.labels()),
          "enum",
          List.of(
              need(facts, column, "CREATE TYPE " + facts.name() + " AS ENUM (" + labels + ")")));
    }
    return new Resolved(
        // The fields of a composite and the bounds of a range have types of their own.
        facts.category().equals("b") ? other : other.with(Trait.COERCES),
        null,
        List.of(need(facts, column, null)));
  }

  private static NativeParts.UserType need(Facts facts, String column, @Nullable String statement) {
    return new NativeParts.UserType(facts.schema(), facts.name(), column, statement);
  }
}
