package io.rowferry.connectors.mysql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.expression.Collation;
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
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Chooses the types of MySQL and MariaDB for a migration. It starts from those of a plain copy. */
final class MySqlTypeMapper implements TypeMapper {
  private static final int MAX_LABEL_LENGTH = 255;
  private static final String UUID_PATTERN = "'^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$'";

  private final SqlConnection connection;
  private final SqlDialect dialect;
  private final ServerFlavor server;
  private @Nullable Boolean knowsUca1400;

  MySqlTypeMapper(SqlConnection connection) {
    this.connection = connection;
    dialect = connection.dialect();
    server = ServerFlavor.of(connection);
  }

  @Override
  public TargetType map(
      Column wanted, Collation collation, Table table, Supplier<TableName> typeName) {
    ValueType type = wanted.type();
    String column = dialect.quote(wanted.name());
    TargetType plain = named(new MySqlDdlGenerator(connection).widen(wanted, table).nativeType());
    TargetType mapped =
        switch (type.kind()) {
          case BOOLEAN -> plain.restricted(column + " IN (0, 1)");
          case INTEGER ->
              type.has(Trait.UNSIGNED) && type.precision() <= Integer.SIZE
                  ? named((type.precision() <= Byte.SIZE ? "tinyint" : "int") + " unsigned")
                  : plain;
          case DECIMAL -> decimal(type, plain);
          case TEXT -> text(column, type, collation, plain);
          case BINARY -> limited(column, type, plain);
          case INSTANT ->
              plain.differing(
                  "It is a DATETIME in UTC, which the server does not convert to the session's time zone.");
          case UUID ->
              named("char(36) COLLATE ascii_general_ci")
                  .restricted(column + " REGEXP " + UUID_PATTERN);
          case JSON ->
              plain
                  .restricted("json_valid(" + column + ")")
                  .differing(
                      "It is a text that must be valid JSON, because the JSON type would round its numbers.");
          case OTHER ->
              plain.differing(
                  "It holds the text form of the source's values, which is not checked.");
          case BITS ->
              plain.type().is(Kind.TEXT)
                  ? plain.differing("It is a text of zeros and ones.")
                  : plain;
          case FLOAT, DATE, TIME, TIMESTAMP -> plain;
        };
    // The server refuses a check on a column that a foreign key's action may change.
    boolean refers =
        table.foreignKeys().stream().anyMatch(key -> key.columns().contains(wanted.name()));
    return refers
        ? new TargetType(mapped.sql(), mapped.type(), null, mapped.needs(), mapped.differences())
        : mapped;
  }

  @Override
  public TargetType named(String sql) {
    ValueType type = server.type(sql);
    int collate = sql.lastIndexOf(" COLLATE ");
    return TargetType.of(
        sql,
        type,
        MySqlCollations.of(
            collate < 0 || type.kind() != Kind.TEXT
                ? null
                : sql.substring(collate + " COLLATE ".length())));
  }

  private static TargetType decimal(ValueType type, TargetType plain) {
    if (plain.type().is(Kind.TEXT)) {
      return plain.differing("It is a text, because DECIMAL does not have enough digits.");
    }
    return type.precision() == 0
        ? plain.differing(
            "It is a "
                + plain.sql()
                + ", which rounds further digits and shows all its decimal places.")
        : plain;
  }

  private TargetType text(String column, ValueType type, Collation collation, TargetType plain) {
    String collate = " COLLATE " + collation(collation);
    List<String> labels = type.labels();
    String list = labels.stream().map(dialect::literal).collect(joining(","));
    if (!labels.isEmpty()
        && labels.stream()
            .noneMatch(label -> label.endsWith(" ") || label.length() > MAX_LABEL_LENGTH)) {
      return named("enum(" + list + ")" + collate);
    }
    TargetType text = named(plain.sql().replace(" COLLATE " + server.exactCollation(), collate));
    if (!labels.isEmpty()) {
      return text.restricted(column + " IN (" + list + ")")
          .differing(
              "Its labels do not fit an ENUM, so it is a text with a check, and sorts as a text.");
    }
    TargetType limited = limited(column, type, text);
    return type.has(Trait.PADDED)
        ? limited.differing(
            "Its values lose their padding, so a comparison with a text that ends in a space finds no row.")
        : limited;
  }

  private static TargetType limited(String column, ValueType wanted, TargetType type) {
    long length = type.type().value().length();
    if (length == 0) {
      return Restrictions.length(column, wanted).map(type::restricted).orElse(type);
    }
    return length == wanted.length()
        ? type
        : type.differing("Its length is limited to " + length + ", so that its key fits an index.");
  }

  private String collation(Collation wanted) {
    if (!wanted.ignoresCase()) {
      return wanted.ignoresTrailingSpaces() ? "utf8mb4_bin" : server.exactCollation();
    }
    String accents = wanted.ignoresAccents() ? "ai" : "as";
    if (server.equals(ServerFlavor.MYSQL)) {
      return "utf8mb4_0900_" + accents + "_ci";
    }
    if (knowsUca1400 == null) {
      knowsUca1400 =
          connection
              .text(
                  "SELECT 1 FROM information_schema.collations WHERE collation_name LIKE '%uca1400_as_ci'")
              .isPresent();
    }
    String padding = wanted.ignoresTrailingSpaces() ? "" : "nopad_";
    return knowsUca1400
        ? "utf8mb4_uca1400_" + padding + accents + "_ci"
        : "utf8mb4_general_" + padding + "ci";
  }
}
