package io.rowferry.connectors.postgres.migration;

import static java.util.stream.Collectors.groupingBy;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Copies every large object under its own OID, with its owner, privileges and comment. Each piece
 * is read back from the target and compared. An object that the target already has is only
 * compared, and never overwritten.
 */
record LargeObjectCopier(SqlConnection source, SqlConnection target) {
  private static final int PAGE_OBJECTS = 200;

  /** The first bytes of a page's objects travel together, because most objects are small. */
  private static final int HEAD_BYTES = 16 * 1024;

  private static final int PIECE_BYTES = 1024 * 1024;

  private static final String DIGEST = "encode(sha256(%s), 'hex')";

  private static final String PAGE =
      """
      SELECT id::int8, pg_get_userbyid(lomowner), head, %s FROM (
        SELECT oid AS id, lomowner, lo_get(oid, 0, %d) AS head FROM (
          SELECT oid, lomowner FROM pg_largeobject_metadata WHERE oid > ?::int8::oid ORDER BY oid LIMIT %d) page OFFSET 0) heads
      ORDER BY id"""
          .formatted(DIGEST.formatted("head"), HEAD_BYTES, PAGE_OBJECTS);

  /** Each row is a role, or an empty text, and a statement that needs that role. */
  private static final String DETAILS =
      """
      SELECT CASE a.grantee WHEN 0 THEN '' ELSE pg_get_userbyid(a.grantee) END,
        format('GRANT %s ON LARGE OBJECT %s TO %s%s', a.privilege_type, m.oid,
          CASE a.grantee WHEN 0 THEN 'PUBLIC' ELSE a.grantee::regrole::text END, CASE WHEN a.is_grantable THEN ' WITH GRANT OPTION' END)
      FROM pg_largeobject_metadata m, aclexplode(m.lomacl) a WHERE m.oid = ANY (?::int8[]::oid[]) AND a.grantee <> m.lomowner
      UNION ALL SELECT '', format('COMMENT ON LARGE OBJECT %s IS %L', objoid, description)
      FROM pg_description WHERE classoid = 'pg_largeobject'::regclass AND objoid = ANY (?::int8[]::oid[])""";

  private record Head(long oid, String owner, ByteBuffer bytes, String digest) {}

  void copy() {
    Map<String, Boolean> roles = TargetServer.read(target).roles();
    for (List<Head> page = page(0); !page.isEmpty(); page = page(page.get(page.size() - 1).oid())) {
      Set<Long> present =
          Set.copyOf(
              target.query(
                  "SELECT oid::int8 FROM pg_largeobject_metadata WHERE oid = ANY (?::int8[]::oid[])",
                  row -> row.getLong(1),
                  oids(page)));
      List<Head> missing = page.stream().filter(head -> !present.contains(head.oid())).toList();
      missing.stream()
          .collect(groupingBy(Head::owner))
          .forEach(
              (owner, heads) -> create(heads, roles.getOrDefault(owner, false) ? owner : null));
      List<String> digests =
          target.texts(
              "SELECT "
                  + DIGEST.formatted("lo_get(id::oid, 0, " + HEAD_BYTES + ")")
                  + " FROM unnest(?::int8[]) id ORDER BY id",
              oids(page));
      for (int i = 0; i < page.size(); i++) {
        Head head = page.get(i);
        requireEqual(head.oid(), head.digest(), digests.get(i));
        if (head.bytes().capacity() == HEAD_BYTES) {
          copyRest(head.oid(), !present.contains(head.oid()));
        }
      }
      source
          .query(
              DETAILS,
              row -> Map.entry(row.getString(1), row.getString(2)),
              oids(missing),
              oids(missing))
          .stream()
          .filter(detail -> detail.getKey().isEmpty() || roles.containsKey(detail.getKey()))
          .forEach(detail -> target.execute(detail.getValue()));
    }
  }

  private List<Head> page(long after) {
    return source.query(
        PAGE,
        row ->
            new Head(
                row.getLong(1),
                row.getString(2),
                ByteBuffer.wrap(row.getBytes(3)),
                row.getString(4)),
        after);
  }

  /** Creates them as their owner. ALTER would lock each one, and fill the server's lock table. */
  private void create(List<Head> heads, @Nullable String owner) {
    if (owner != null) {
      target.execute("SET LOCAL ROLE " + target.dialect().quote(owner));
    }
    target.execute(
        "SELECT lo_from_bytea(id::oid, head) FROM unnest(?::int8[], ?::bytea[]) u(id, head)",
        oids(heads),
        heads.stream().map(head -> head.bytes().array()).toArray(byte[][]::new));
    target.execute("SET LOCAL role TO DEFAULT");
  }

  private void copyRest(long oid, boolean writes) {
    String piece = "lo_get(?::int8::oid, ?, " + PIECE_BYTES + ")";
    int length = PIECE_BYTES;
    for (long offset = HEAD_BYTES; length == PIECE_BYTES; offset += PIECE_BYTES) {
      Map.Entry<byte[], String> read =
          source
              .query(
                  "SELECT piece, " + DIGEST.formatted("piece") + " FROM " + piece + " piece",
                  row -> Map.entry(row.getBytes(1), row.getString(2)),
                  oid,
                  offset)
              .get(0);
      length = read.getKey().length;
      if (writes) {
        target.execute("SELECT lo_put(?::int8::oid, ?, ?)", oid, offset, read.getKey());
      }
      requireEqual(
          oid,
          read.getValue(),
          target.text("SELECT " + DIGEST.formatted(piece), oid, offset).orElseThrow());
    }
  }

  private static void requireEqual(long oid, String sourceDigest, String targetDigest) {
    if (!sourceDigest.equals(targetDigest)) {
      throw StoreException.permanent(
          "The target's large object "
              + oid
              + " has other contents than the source's, so no large object was copied.");
    }
  }

  private static long[] oids(List<Head> heads) {
    return heads.stream().mapToLong(Head::oid).toArray();
  }
}
