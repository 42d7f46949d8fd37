package io.rowferry.connectors.postgres.migration;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.migration.ObjectTransfer;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import java.util.Map;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;
import org.postgresql.copy.CopyOut;

/**
 * Copies what is in no ordinary table. A transfer's name is its kind and then an OID of the source,
 * so nothing that the ledger holds reaches the source as SQL.
 */
public record PostgresTransfers(SqlConnection target) implements ObjectTransfer {
  static final String LARGE_OBJECTS = "large objects:0";

  private static final String QUALIFIED_NAME =
      "format('%s.%I', c.relnamespace::regnamespace, c.relname)";

  private record ExtensionTable(String name, String columns, String condition) {}

  static String sequence(long oid) {
    return "sequence:" + oid;
  }

  static String extensionRows(long table) {
    return "extension rows:" + table;
  }

  static String userMapping(long server, String user) {
    return "user mapping:" + server + ":" + user;
  }

  @Override
  public void copy(String what, SourceSession session) {
    SqlConnection source = ((SqlSourceSession) session).connection();
    String[] parts = what.split(":", 3);
    long oid = Long.parseLong(parts[1]);
    switch (parts[0]) {
      case "large objects" -> new LargeObjectCopier(source, target).copy();
      case "sequence" -> copyPosition(source, oid);
      case "extension rows" -> copyExtensionRows(source, oid);
      case "user mapping" -> copyUserMapping(source, oid, parts[2]);
      default -> throw StoreException.permanent("This release cannot copy " + parts[0] + ".");
    }
  }

  /** Never moves the target's sequence back, because an extension's may already be in use. */
  private void copyPosition(SqlConnection source, long oid) {
    String name =
        source
            .text("SELECT " + QUALIFIED_NAME + " FROM pg_class c WHERE oid = ?::int8::oid", oid)
            .orElseThrow(PostgresTransfers::dropped);
    Map.Entry<Long, Boolean> position =
        source
            .query(
                "SELECT last_value, is_called FROM " + name,
                row -> Map.entry(row.getLong(1), row.getBoolean(2)))
            .get(0);
    target.execute(
        ("SELECT setval(seqrelid, %1$d, %2$b) FROM %3$s, pg_sequence WHERE seqrelid = %4$s::regclass"
                + " AND (NOT is_called OR sign(seqincrement) * (%1$d::numeric - last_value) > 0)")
            .formatted(
                position.getKey(), position.getValue(), name, target.dialect().literal(name)));
  }

  /** Skips the rows that the target already has, such as those that the extension's script made. */
  private void copyExtensionRows(SqlConnection source, long oid) {
    ExtensionTable table =
        source
            .query(
                "SELECT "
                    + QUALIFIED_NAME
                    + """
        , (SELECT string_agg(quote_ident(attname), ', ' ORDER BY attnum) FROM pg_attribute
           WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''), u.condition
        FROM pg_extension e, unnest(e.extconfig, e.extcondition) u(id, condition) JOIN pg_class c ON c.oid = u.id
        WHERE c.oid = ?::int8::oid""",
                row -> new ExtensionTable(row.getString(1), row.getString(2), row.getString(3)),
                oid)
            .stream()
            .findFirst()
            .orElseThrow(PostgresTransfers::dropped);
    target.execute(
        "CREATE TEMPORARY TABLE rowferry_rows ON COMMIT DROP AS SELECT %s FROM %s WITH NO DATA"
            .formatted(table.columns(), table.name()));
    pipe(
        source,
        "COPY (SELECT %s FROM ONLY %s %s\n) TO STDOUT"
            .formatted(table.columns(), table.name(), table.condition()),
        "COPY pg_temp.rowferry_rows FROM STDIN");
    target.execute(
        ("INSERT INTO %2$s (%1$s) OVERRIDING SYSTEM VALUE SELECT * FROM pg_temp.rowferry_rows rowferry_new WHERE NOT EXISTS"
                + " (SELECT FROM (SELECT %1$s FROM %2$s) rowferry_old WHERE rowferry_old::text = rowferry_new::text)")
            .formatted(table.columns(), table.name()));
  }

  private void pipe(SqlConnection source, String copyOut, String copyIn) {
    CopyOut rows =
        source.call(jdbc -> jdbc.unwrap(PGConnection.class).getCopyAPI().copyOut(copyOut));
    source.setStreaming(true);
    target.call(
        jdbc -> {
          CopyIn into = jdbc.unwrap(PGConnection.class).getCopyAPI().copyIn(copyIn);
          target.setStreaming(true);
          for (byte[] row = rows.readFromCopy(); row != null; row = rows.readFromCopy()) {
            into.writeToCopy(row, 0, row.length);
          }
          source.setStreaming(false);
          target.setStreaming(false);
          return into.endCopy();
        });
  }

  private void copyUserMapping(SqlConnection source, long server, String user) {
    target.execute(
        source
            .text(
                """
        SELECT format('CREATE USER MAPPING IF NOT EXISTS FOR %I SERVER %I', usename, srvname) || coalesce(' OPTIONS (' ||
          (SELECT string_agg(format('%I %L', option_name, option_value), ', ') FROM pg_options_to_table(umoptions)) || ')', '')
        FROM pg_user_mappings WHERE srvid = ?::int8::oid AND usename = ?""",
                server, user)
            .orElseThrow(PostgresTransfers::dropped));
  }

  private static StoreException dropped() {
    return StoreException.permanent("The source no longer has it.");
  }
}
