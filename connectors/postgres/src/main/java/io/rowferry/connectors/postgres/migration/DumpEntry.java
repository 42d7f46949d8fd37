package io.rowferry.connectors.postgres.migration;

import io.rowferry.connectors.table.TableName;
import java.util.List;

/**
 * One object in the table of contents of a pg_dump archive.
 *
 * @param number identifies the entry within one archive only
 * @param type pg_dump's name for the kind of object, such as {@code FK CONSTRAINT}
 * @param tag the object's name. For a part of a table, the table's name comes first.
 * @param dependencies the numbers of the entries that this one needs
 */
record DumpEntry(
    int number,
    CatalogId catalogId,
    String type,
    String schema,
    String tag,
    boolean postData,
    String definition,
    String drop,
    String tablespace,
    String accessMethod,
    String owner,
    List<Integer> dependencies) {

  /** The OID of a system catalog, and that of the object's row in it. */
  record CatalogId(long catalog, long oid) {}

  long oid() {
    return catalogId.oid();
  }

  TableName name() {
    return new TableName(schema, tag);
  }

  boolean is(String... types) {
    return List.of(types).contains(type);
  }
}
