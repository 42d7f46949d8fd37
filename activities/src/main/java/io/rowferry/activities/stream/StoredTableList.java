package io.rowferry.activities.stream;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import io.rowferry.activities.ledger.StoredName;
import java.util.List;

/**
 * A stored {@link CapturedTables}.
 *
 * @param life the generation
 */
public record StoredTableList(int format, String life, String run, List<StoredEntry> tables)
    implements StreamRecord {
  private static final int FORMAT = 1;

  record StoredEntry(StoredName table, String since) {}

  public static StoredTableList of(CapturedTables captured) {
    return new StoredTableList(
        FORMAT,
        captured.generation(),
        captured.run(),
        each(
            captured.tables(),
            entry -> new StoredEntry(StoredName.of(entry.table()), entry.since())));
  }

  public static CapturedTables parse(String json) {
    StoredTableList stored = ChangeJson.read(json, FORMAT, StoredTableList.class);
    return new CapturedTables(
        stored.life(),
        stored.run(),
        each(
            stored.tables(),
            entry -> new CapturedTables.Entry(entry.table().restore(), entry.since())));
  }
}
