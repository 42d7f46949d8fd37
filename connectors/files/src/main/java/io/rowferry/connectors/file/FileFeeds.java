package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.journal.JournalLedgerStorage;
import io.rowferry.connectors.journal.JournalState;
import io.rowferry.connectors.sink.Feeds;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Adds a run's rows to a feed. The load's time is recorded in the ledger first. Every attempt then
 * writes the same files under the same names, so a retry replaces them and adds nothing twice.
 */
record FileFeeds(FileTables fileTables, JournalLedgerStorage records, JournalState ledger)
    implements Feeds {
  private static final Set<Kind> PARTITION_KINDS =
      EnumSet.of(Kind.INTEGER, Kind.TEXT, Kind.DATE, Kind.UUID);
  private static final Set<Kind> INEXACT_KINDS = EnumSet.of(Kind.FLOAT, Kind.JSON);

  @Override
  public boolean isFeed(TableName table) {
    return fileTables.feedSettings().requested() || Feed.find(fileTables, table).isPresent();
  }

  @Override
  public void check(TableName table, List<Column> columns, List<String> key) {
    Feed feed = new Feed(fileTables, table);
    Storage storage = fileTables.storage();
    String file = fileTables.pathToWrite(table);
    if (StorageErrors.call(storage, () -> storage.find(file)).isPresent()) {
      throw StoreException.permanent(
          "This job writes new files into "
              + feed.folder()
              + "/, and "
              + file
              + " holds the same table. Move that file away, or use another folder.");
    }
    if (fileTables.feedSettings().trims()) {
      throw StoreException.permanent("A feed takes no format.trim, which could change a key.");
    }
    for (Column column : columns) {
      if (Stream.of(Feed.OPERATION, Feed.LOADED_AT)
          .anyMatch(own -> own.name().equalsIgnoreCase(column.name()))) {
        throw StoreException.permanent(
            "A feed has its own column "
                + column.name()
                + ". Rename or drop the source's with a transform.");
      }
      if (key.contains(column.name()) && INEXACT_KINDS.contains(column.type().kind())) {
        throw StoreException.permanent(
            "The key of a feed cannot have the floating-point or JSON column "
                + column.name()
                + ". Give other --key-columns.");
      }
    }
    StoredLoad next = describe(0, columns, key);
    Optional<StoredLoad> last = feed.latest();
    if (last.isPresent()) {
      checkContinues(feed, last.get(), next);
    } else if (!StorageErrors.call(storage, () -> storage.list(feed.folder(), true)).isEmpty()) {
      throw StoreException.permanent(
          feed.folder()
              + "/ has files that are not those of a feed. Empty it, or use another folder.");
    }
  }

  @Override
  public void createStaging(TableName staging) {
    new StagingFolder(fileTables, records, staging).createPacked();
  }

  @Override
  public long publish(
      TableName table,
      TableName staging,
      @Nullable TableName keys,
      List<Column> columns,
      List<String> key) {
    Feed feed = new Feed(fileTables, table);
    StagingFolder folder = new StagingFolder(fileTables, records, staging);
    Optional<StoredLoad> last = feed.latest();
    last.ifPresent(earlier -> checkContinues(feed, earlier, describe(0, columns, key)));
    String name = folder.loadName().orElseGet(() -> nameLoad(feed, staging));
    try (FeedLoad load = new FeedLoad(fileTables, feed, name, describe(0, columns, key))) {
      load.collect(folder, keys == null ? null : new StagingFolder(fileTables, records, keys));
      StoredLoad description = describe(load.rows(), columns, key).following(last, name);
      if (load.rows() > 0
          || last.filter(earlier -> earlier.columns().equals(description.columns())).isEmpty()) {
        StorageErrors.run(
            fileTables.storage(),
            () -> {
              Map<String, String> moves = load.write(folder);
              records.validate();
              feed.record(name, description);
              for (Map.Entry<String, String> move : moves.entrySet()) {
                records.validate();
                fileTables.storage().move(move.getKey(), move.getValue());
              }
            });
      }
      return load.markers();
    }
  }

  /** The time is later than every earlier load's, whatever this host's clock says. */
  private String nameLoad(Feed feed, TableName staging) {
    String now = Feed.LOAD_NAME.format(Instant.now());
    String name =
        Optional.ofNullable(feed.loads().ceilingKey(now))
            .map(
                ahead ->
                    Feed.LOAD_NAME.format(
                        Feed.LOAD_NAME.parse(feed.loads().lastKey(), Instant::from).plusMillis(1)))
            .orElse(now);
    JournalLedgerStorage separate = ledger.records();
    new StagingFolder(fileTables, separate, staging).recordLoadName(name);
    records.validate();
    separate.commit();
    return name;
  }

  private StoredLoad describe(long rows, List<Column> columns, List<String> key) {
    Table table = Table.of(new TableName("", ""), Table.Storage.ORDINARY, columns);
    List<String> partitionBy = new ArrayList<>();
    for (String name : fileTables.feedSettings().partitionBy()) {
      Column column =
          table
              .column(name)
              .orElseThrow(
                  () ->
                      StoreException.permanent(
                          "It has no column "
                              + name
                              + " for the parameter "
                              + FeedSettings.PARTITION_BY
                              + "."));
      if (!PARTITION_KINDS.contains(column.type().kind())) {
        throw StoreException.permanent(
            "Column "
                + name
                + " cannot name a folder. A partition column must be an integer, a text, a date or a UUID."
                + " Compute one in --source-columns.");
      }
      partitionBy.add(column.name());
    }
    return new StoredLoad(
        StoredLoad.VERSION,
        fileTables.typeToWrite().suffix(),
        rows,
        key,
        partitionBy,
        columns.stream().map(StoredLoad.Field::of).toList(),
        "");
  }

  private static void checkContinues(Feed feed, StoredLoad last, StoredLoad next) {
    requireSame(feed, "the file type", last.suffix(), next.suffix());
    requireSame(feed, "the key", last.key(), next.key());
    requireSame(feed, "the partition columns", last.partitionBy(), next.partitionBy());
    for (StoredLoad.Field old : last.columns()) {
      next.columns().stream()
          .filter(field -> field.name().equals(old.name()))
          .forEach(
              field ->
                  requireSame(
                      feed,
                      "a column",
                      old.name() + " " + old.kind(),
                      field.name() + " " + field.kind()));
    }
  }

  private static void requireSame(Feed feed, String what, Object before, Object now) {
    if (!before.equals(now)) {
      throw StoreException.permanent(
          "The feed in %s/ has %s %s, and this job has %s. Change the job to match. To start over instead, remove that folder or use another."
              .formatted(feed.folder(), what, before, now));
    }
  }
}
