package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One table's folder of changes. Each run is a load, whose name is its time. Its files are named
 * after it, and its description is in {@code _loads}. Every file that is there counts, so Rowferry
 * sees the same rows as any other reader.
 */
final class Feed {
  static final Column OPERATION = Column.neutral("_rowferry_op", ValueType.of(Kind.TEXT), false);
  static final Column LOADED_AT =
      Column.neutral("_rowferry_loaded_at", ValueType.precise(Kind.INSTANT, 6), false);
  static final String UPSERT = "upsert";
  static final String DELETE = "delete";

  /** Sorts after the name of every load. */
  static final String END = "~";

  static final DateTimeFormatter LOAD_NAME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssSSSSSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private static final Pattern LOAD = Pattern.compile("\\d{8}T\\d{12}Z");
  private static final Pattern DATA_FILE = Pattern.compile("(" + LOAD + ")-\\d+\\..+");

  private final FileTables fileTables;
  private final Storage storage;
  private final TableName table;
  private final String folder;

  Feed(FileTables fileTables, TableName table) {
    this.fileTables = fileTables;
    this.storage = fileTables.storage();
    this.table = table;
    this.folder = fileTables.feedPath(table);
  }

  /** Empty unless the URL names a folder in which the table is a feed. */
  static Optional<Feed> find(FileTables fileTables, TableName table) {
    return Optional.of(new Feed(fileTables, table))
        .filter(feed -> fileTables.soleTable().isEmpty() && !feed.loads().isEmpty());
  }

  String folder() {
    return folder;
  }

  /** The loads' descriptions by name, oldest first. */
  NavigableMap<String, StoredFile> loads() {
    TreeMap<String, StoredFile> loads = new TreeMap<>();
    StorageErrors.call(storage, () -> storage.list(folder + "/_loads", false)).stream()
        .filter(file -> LOAD.matcher(file.name()).matches())
        .forEach(file -> loads.put(file.name(), file));
    return loads;
  }

  Optional<StoredLoad> latest() {
    return Optional.ofNullable(loads().lastEntry()).map(entry -> describe(entry.getValue()));
  }

  Table table() {
    StoredLoad load =
        latest().orElseThrow(() -> StoreException.retryable(folder + " is no longer a feed."));
    return new Table(
        table,
        Table.Storage.ORDINARY,
        load.tableColumns(),
        load.key(),
        List.of(),
        List.of(),
        NativeParts.NONE);
  }

  /** An upper bound, because it counts every version of a row. */
  long estimateRows() {
    return loads().values().stream().mapToLong(file -> describe(file).rows()).sum();
  }

  /** The files of rows, by the name of their load. */
  NavigableMap<String, List<StoredFile>> files() {
    TreeMap<String, List<StoredFile>> files = new TreeMap<>();
    for (StoredFile file : StorageErrors.call(storage, () -> storage.list(folder, true))) {
      Matcher name = DATA_FILE.matcher(file.name());
      if (name.matches()) {
        files.computeIfAbsent(name.group(1), load -> new ArrayList<>()).add(file);
      }
    }
    return files;
  }

  void record(String name, StoredLoad load) throws IOException {
    storage.createIfAbsent(fileTables.feedMarkerPath(table), new byte[] {'\n'});
    storage.createIfAbsent(folder + "/_loads/" + name, load.encode());
  }

  /**
   * Gives the sorter every entry of the loads before {@code end}, oldest first. An entry has the
   * wanted cells, or none if it is a marker.
   */
  void readInto(FeedRowSorter sorter, String end, List<Column> key, List<String> wanted) {
    // A description is written before its files, so in this order each listed file has one.
    NavigableMap<String, List<StoredFile>> byLoad = files();
    Map<String, StoredFile> loads = loads();
    List<String> names =
        Stream.of(Column.names(key), wanted, List.of(OPERATION.name()))
            .flatMap(List::stream)
            .toList();
    byLoad
        .headMap(end)
        .forEach(
            (name, files) -> {
              StoredFile description = loads.get(name);
              if (description == null) {
                throw StoreException.permanent(
                    files.get(0).path()
                        + " has no description in "
                        + folder
                        + "/_loads. Restore it, or remove the file.");
              }
              StoredLoad load = describe(description);
              for (StoredFile file : files) {
                StorageErrors.on(file, () -> readFile(sorter, load, file, key, names));
              }
            });
  }

  private boolean readFile(
      FeedRowSorter sorter, StoredLoad load, StoredFile file, List<Column> key, List<String> names)
      throws IOException {
    FileFormat format = fileTables.format(fileTables.typeOf(file));
    Map<String, Column> stored = new HashMap<>();
    format
        .columns(List.of(file), format.storesTypes() ? List.of() : load.fileColumns(format))
        .forEach(column -> stored.put(column.name(), column));
    List<Column> columns =
        names.stream()
            .map(
                name ->
                    load.partitionBy().contains(name)
                        ? PartitionFolders.textColumn(name)
                        : stored.getOrDefault(name, Column.BLANK))
            .toList();
    int[] keyCells = IntStream.range(0, key.size()).toArray();
    int[] wantedCells = IntStream.range(key.size(), names.size() - 1).toArray();
    try (FileFormat.Rows rows =
        new PartitionFolders(folder + "/")
            .read(
                file,
                columns,
                own -> format.read(file, ChunkPlan.EVERYTHING, own, RowBatch.DEFAULT_ROWS))) {
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (RowBatch.Fault fault : batch.faults()) {
          throw StoreException.permanent(
              "A value of column " + names.get(fault.column()) + " " + fault.reason() + ".");
        }
        for (int row = 0; row < batch.rows(); row++) {
          String operation = batch.text(row, names.size() - 1);
          if (!UPSERT.equals(operation) && !DELETE.equals(operation)) {
            throw StoreException.permanent("A row has no valid value in " + OPERATION.name() + ".");
          }
          sorter.add(
              FeedKeys.of(batch, row, keyCells, key),
              UPSERT.equals(operation)
                  ? PackedRows.pack(batch, row, wantedCells)
                  : PackedRows.NONE);
        }
      }
    }
    return true;
  }

  private static StoredLoad describe(StoredFile file) {
    return StorageErrors.on(file, () -> StoredLoad.read(file));
  }
}
