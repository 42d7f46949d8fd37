package io.rowferry.connectors.postgres;

import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.table.TypeStructure;
import io.rowferry.connectors.type.Trait;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Describes a user-defined type by expanding it recursively into built-in types. */
final class PostgresTypeStructure {
  private static final long FIRST_USER_OID = 16_384;

  /** Returns the type's kind and, for each of its parts, the name, type OID and formatted type. */
  private static final String PARTS =
      """
      SELECT CASE t.typtype WHEN 'c' THEN 'composite' WHEN 'd' THEN 'domain' WHEN 'e' THEN 'enum' WHEN 'r' THEN 'range' WHEN 'm' THEN 'multirange'
                            ELSE CASE WHEN p.type IS NULL THEN t.typname::text ELSE 'array' END END,
             coalesce(p.name || ' ', ''), p.type::int8, format_type(p.type, p.modifier)
      FROM pg_type t LEFT JOIN LATERAL (
        SELECT attnum, attname::text, atttypid, atttypmod FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0 AND NOT attisdropped
        UNION ALL SELECT 0, NULL, t.typbasetype, t.typtypmod WHERE t.typtype = 'd'
        UNION ALL SELECT 0, NULL, t.typelem, -1 WHERE t.typtype = 'b' AND t.typcategory = 'A'
        UNION ALL SELECT 0, NULL, rngsubtype, -1 FROM pg_range r WHERE rngtypid = t.oid OR to_jsonb(r) ->> 'rngmultitypid' = t.oid::text
      ) p(place, name, type, modifier) ON true
      WHERE t.oid = ?::int8::oid ORDER BY p.place
      """;

  private final SqlConnection connection;

  private record Part(String kind, String name, long type, String formatted) {}

  PostgresTypeStructure(SqlConnection connection) {
    this.connection = connection;
  }

  /**
   * Returns empty for a built-in type, whose name has no schema, and for a type that does not
   * exist.
   */
  Optional<TypeStructure> of(String nativeType) {
    return nativeType.contains(".")
        ? connection
            .text("SELECT to_regtype(?)::oid", nativeType)
            .map(Long::valueOf)
            .map(this::describe)
        : Optional.empty();
  }

  /**
   * Omits an enum's labels. They need no comparison, because the server refuses an unknown label.
   */
  private TypeStructure describe(long type) {
    List<Part> parts =
        connection.query(
            PARTS,
            row ->
                new Part(
                    row.getString(1),
                    row.getString(2),
                    row.getLong(3),
                    String.valueOf(row.getString(4))),
            type);
    String kind = parts.get(0).kind();
    if (parts.get(0).type() == 0) {
      return new TypeStructure(kind, false);
    }
    StringJoiner description = new StringJoiner(", ", kind + " of (", ")");
    boolean rounds = false;
    for (Part part : parts) {
      TypeStructure inner =
          part.type() < FIRST_USER_OID ? builtIn(part.formatted()) : describe(part.type());
      description.add(part.name() + inner.description());
      rounds |= inner.rounds();
    }
    return new TypeStructure(description.toString(), rounds);
  }

  private static TypeStructure builtIn(String formatted) {
    String array = formatted.replace("[]", "") + "[]";
    return new TypeStructure(
        formatted, PostgresTypes.parse(array).has(Trait.ROUNDS) || LossyTextCheck.mayDrop(array));
  }
}
