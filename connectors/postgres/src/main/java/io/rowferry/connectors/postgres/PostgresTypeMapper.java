package io.rowferry.connectors.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.migration.SchemaPhase;
import io.rowferry.connectors.migration.TargetName;
import io.rowferry.connectors.schema.TargetType;
import io.rowferry.connectors.schema.TypeMapper;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.sql.schema.Restrictions;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Chooses PostgreSQL's types for a migration. Case-insensitive text becomes {@code citext}, because
 * a nondeterministic collation has no LIKE before version 18.
 */
final class PostgresTypeMapper implements TypeMapper {
  private final SqlConnection connection;
  private final SqlDialect dialect;
  private final Map<String, PlannedObject> likeDomains = new HashMap<>();
  private @Nullable TargetType citext;

  PostgresTypeMapper(SqlConnection connection) {
    this.connection = connection;
    this.dialect = connection.dialect();
  }

  @Override
  public TargetType map(
      Column wanted, Collation collation, Table table, Supplier<TableName> typeName) {
    ValueType type = wanted.type();
    String column = dialect.quote(wanted.name());
    // The json type has no equality operator, so it cannot be part of a primary key.
    TargetType plain =
        named(
            type.kind() == Kind.JSON && table.primaryKey().contains(wanted.name())
                ? "jsonb"
                : PostgresTypes.widen(type));
    return switch (type.kind()) {
      case INTEGER ->
          Restrictions.integer(
                  column,
                  type,
                  plain.type().is(Kind.INTEGER) ? plain.type().value().precision() : 0)
              .map(plain::restricted)
              .orElse(plain);
      case DECIMAL, FLOAT -> {
        TargetType number = type.has(Trait.UNSIGNED) ? plain.restricted(column + " >= 0") : plain;
        yield type.kind() == Kind.FLOAT && type.scale() >= 0
            ? number.differing(
                "New values are no longer rounded to a fixed number of decimal places.")
            : number;
      }
      case TEXT ->
          type.labels().isEmpty()
              ? text(column, type, collation, plain)
              : labelled(column, type, collation, typeName);
      case BINARY -> {
        TargetType bytes = Restrictions.length(column, type).map(plain::restricted).orElse(plain);
        yield type.has(Trait.PADDED)
            ? bytes.differing("A shorter value is no longer padded with zero bytes.")
            : bytes;
      }
      case OTHER -> plain.differing("Its values are stored as text, which is not checked.");
      case BOOLEAN, BITS, DATE, TIME, TIMESTAMP, INSTANT, UUID, JSON -> plain;
    };
  }

  @Override
  public TargetType ignoringCaseInLike(TargetType mapped, String schema) {
    if (!mapped.sql().equals("text")) {
      return mapped;
    }
    PostgresLikeDomain domain = new PostgresLikeDomain(connection, schema);
    return new TargetType(
        domain.sql(),
        mapped.type(),
        mapped.restriction(),
        List.of(likeDomains.computeIfAbsent(schema, absent -> domain.plan())),
        mapped.differences());
  }

  @Override
  public TargetType named(String sql) {
    return sql.equals("citext")
        ? citext()
        : TargetType.of(sql, PostgresTypes.parse(sql), Collation.EXACT);
  }

  private TargetType text(String column, ValueType type, Collation collation, TargetType plain) {
    TargetType text = collation.ignoresCase() ? citext() : plain;
    return text.type().value().length() > 0
        ? text
        : Restrictions.length(column, type).map(text::restricted).orElse(text);
  }

  private TargetType labelled(
      String column, ValueType type, Collation collation, Supplier<TableName> typeName) {
    List<String> labels = type.labels();
    String list = labels.stream().map(dialect::literal).collect(joining(", "));
    TargetType text = collation.ignoresCase() ? citext() : named("text");
    if (type.has(Trait.LABEL_SET)) {
      UnaryOperator<String> folded = sql -> collation.ignoresCase() ? "lower(" + sql + ")" : sql;
      return text.restricted(
              "string_to_array(%s, ',') <@ ARRAY[%s]"
                  .formatted(
                      folded.apply(column + "::text"),
                      labels.stream().map(dialect::literal).map(folded).collect(joining(", "))))
          .differing("A set is a text, so it cannot be used as a number.");
    }
    if (labels.stream()
            .anyMatch(label -> label.getBytes(UTF_8).length > PostgresNameRules.MAX_BYTES)
        || Set.copyOf(labels).size() < labels.size()) {
      return text.restricted(column + " IN (" + list + ")")
          .differing(
              "Its labels do not fit an enum type, so it is a text with a check, and sorts as a text.");
    }
    TableName name = typeName.get();
    PlannedObject.Builder created =
        PlannedObject.builder("type:" + name, "type", name.toString())
            .creates(TargetName.relation(name))
            .statement(
                SchemaPhase.BEFORE_LOAD,
                "CREATE TYPE " + dialect.qualified(name) + " AS ENUM (" + list + ")");
    new PostgresEnumOperators(dialect, name).create(collation, created);
    return TargetType.of(
            dialect.qualified(name),
            ValueType.sized(Kind.TEXT, PostgresNameRules.MAX_BYTES).withLabels(labels),
            Collation.EXACT)
        .needing(created.build())
        .differing(
            "A value that is written to an enum, or is in a list after IN, must be an exact label. Text functions need a cast to text.");
  }

  private TargetType citext() {
    if (citext == null) {
      List<String> searchPath = new PostgresCatalog(connection).searchPath();
      Optional<String> installed =
          connection.text(
              "SELECT n.nspname FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace WHERE e.extname = 'citext'");
      String schema = installed.orElse(searchPath.isEmpty() ? "public" : searchPath.get(0));
      PlannedObject.Builder extension =
          PlannedObject.builder("extension:citext", "extension", "citext")
              .statement(
                  SchemaPhase.BEFORE_LOAD,
                  "CREATE EXTENSION IF NOT EXISTS citext SCHEMA " + dialect.quote(schema));
      if (installed.isEmpty()
          && connection
              .text(
                  "SELECT 1 FROM pg_available_extensions WHERE name = 'citext' AND has_database_privilege(current_database(), 'CREATE')")
              .isEmpty()) {
        extension.manual(
            "Case-insensitive columns need the extension citext, which this account cannot create in the target. Have an administrator run CREATE EXTENSION citext there.");
      } else if (!searchPath.contains(schema)) {
        extension.manual(
            "Case-insensitive columns need the extension citext. Its schema "
                + schema
                + " is not on the target account's search_path, so comparisons would respect letter case. Add it there.");
      }
      if (connection
          .text(
              "SELECT 1 WHERE CASE WHEN getdatabaseencoding() = 'UTF8' THEN lower(chr(196)) <> chr(228) END")
          .isPresent()) {
        extension.different(
            "The target database's LC_CTYPE knows only the letters A to Z, so the case of other letters still counts.");
      }
      citext =
          TargetType.of(
                  dialect.quote(schema) + ".citext", ValueType.of(Kind.TEXT), Collation.IGNORE_CASE)
              .needing(extension.build());
    }
    return citext;
  }
}
