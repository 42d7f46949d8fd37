package io.rowferry.connectors.iceberg;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.WatermarkFilter;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Reads Iceberg tables. Each table stays at the snapshot that the session first saw or has joined.
 */
final class IcebergSource implements SourceSession, Snapshots {
  private static final String SNAPSHOT_PREFIX = "iceberg";
  private static final Pattern PINNED = Pattern.compile(",(\\p{XDigit}+)=(-?\\d+)");

  private final Warehouse warehouse;

  /** For the digest of each table's name, the id of its snapshot. */
  private final Map<String, Long> pinned = new TreeMap<>();

  private volatile boolean stopped;

  IcebergSource(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE.with(Snapshots.class, () -> this);
  }

  @Override
  public Catalog catalog() {
    return warehouse;
  }

  @Override
  public Table shape(Selection selection) {
    refuseSql(selection);
    Table table = warehouse.load(selection.table()).describe(true);
    String projection = selection.projection();
    if (projection == null || projection.strip().equals("*")) {
      return table;
    }
    List<Column> columns =
        SqlText.items(projection).stream()
            .map(
                item ->
                    table
                        .column(PartitionTerm.unquote(item))
                        .orElseThrow(
                            () ->
                                StoreException.permanent(
                                    table.name()
                                        + " has no column "
                                        + item
                                        + ". An Iceberg table cannot run SQL, so list only names of columns.")))
            .toList();
    return new Table(
        table.name(),
        table.storage(),
        columns,
        Column.names(columns).containsAll(table.primaryKey()) ? table.primaryKey() : List.of(),
        List.of(),
        List.of(),
        NativeParts.NONE);
  }

  @Override
  public Splitter splitter() {
    return new DataFileSplitter(selection -> files(selection.table()));
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    refuseSql(selection);
    TableFiles files = files(selection.table());
    Selection.Since since = selection.since();
    List<Column> columns =
        Stream.concat(
                selection.columns().stream(), Stream.ofNullable(since).map(Selection.Since::column))
            .toList();
    List<NestedField> fields =
        columns.stream().map(column -> field(files.table(), column)).toList();
    RowStream rows =
        checkingText(fields, files.read(DataFileSplitter.filesOf(chunk, files), fields, batchRows));
    return since == null
        ? rows
        : WatermarkFilter.rowsSince(since, rows, columns.size() - 1, batchRows);
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    return WatermarkFilter.highest(this, selection, column, ceiling);
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    return selection.table().equals(table);
  }

  @Override
  public String export(List<TableName> tables) {
    tables.forEach(this::pin);
    for (Catalog.Entry entry : tables.isEmpty() ? warehouse.entries() : List.<Catalog.Entry>of()) {
      try {
        pin(entry.name());
      } catch (StoreException e) {
        // A shared catalog may list tables that this account cannot load, and so will not read.
        if (e.kind() == StoreException.Kind.TRANSIENT) {
          throw e;
        }
      }
    }
    return version().orElseThrow();
  }

  @Override
  public Optional<String> version() {
    return Optional.of(
        SNAPSHOT_PREFIX + pinned.entrySet().stream().map(table -> "," + table).collect(joining()));
  }

  /** A snapshot needs no connection. If it has expired, the read says so. */
  @Override
  public void checkAlive() {
    checkStopped();
  }

  @Override
  public boolean join(String snapshot) {
    if (!PINNED.matcher(snapshot).replaceAll("").equals(SNAPSHOT_PREFIX)) {
      return false;
    }
    PINNED
        .matcher(snapshot)
        .results()
        .forEach(table -> pinned.put(table.group(1), Long.valueOf(table.group(2))));
    return true;
  }

  @Override
  public void abort() {
    stopped = true;
  }

  @Override
  public void close() {}

  private void pin(TableName name) {
    warehouse.find(name).ifPresent(table -> pinned.put(digest(name), table.snapshotId()));
  }

  private TableFiles files(TableName name) {
    if (StagingTable.isStaging(name)) {
      StagingTable staging = new StagingTable(warehouse.records(), name);
      return staging.files(staging.target(warehouse), this::checkStopped);
    }
    IcebergTable table = warehouse.load(name);
    long snapshot = pinned.computeIfAbsent(digest(name), absent -> table.snapshotId());
    if (snapshot != -1 && table.metadata().snapshot(snapshot) == null) {
      throw StoreException.permanent(
          "The snapshot of "
              + name
              + " that was being read has expired. Keep its snapshots for longer: if Rowferry writes the table, raise the parameter keepSnapshotMinutes.");
    }
    return TableFiles.of(table, snapshot, new DeleteFiles(this::checkStopped), this::checkStopped);
  }

  private static NestedField field(IcebergTable table, Column column) {
    if (column.name().isEmpty()) {
      // No file has this id, so the placeholder is read as NULL.
      return NestedField.optional(-1, "blank", Types.StringType.get());
    }
    NestedField field = table.fields(List.of(column.name())).get(0);
    boolean evolved =
        field.type().isNestedType()
            && table.metadata().schemas().stream()
                .map(schema -> schema.findType(field.fieldId()))
                .anyMatch(type -> type != null && !type.equals(field.type()));
    if (evolved || field.type().isVariantType()) {
      throw StoreException.permanent(
          "Column "
              + field.name()
              + (evolved ? " has nested fields that have changed over time" : " is a variant")
              + ", which Rowferry cannot read. Leave it out with --source-columns.");
    }
    return field;
  }

  /**
   * Another writer may have put any text into a column whose comment says that it holds numbers.
   */
  private static RowStream checkingText(List<NestedField> fields, RowStream rows) {
    List<StringContent> contents = fields.stream().map(IcebergTypes::content).toList();
    int[] checked =
        IntStream.range(0, fields.size())
            .filter(
                i -> contents.get(i) != StringContent.TEXT && contents.get(i) != StringContent.JSON)
            .toArray();
    RowBatch scratch = new RowBatch(1, 1);
    return () -> {
      RowBatch batch = rows.next();
      for (int column : checked) {
        for (int row = 0; batch != null && row < batch.rows(); row++) {
          if (!batch.isNull(row, column)) {
            scratch.clear();
            contents
                .get(column)
                .add(scratch, batch.data(), batch.start(row, column), batch.length(row, column));
          }
        }
      }
      return batch;
    };
  }

  private static void refuseSql(Selection selection) {
    if (selection.query() != null || selection.filter() != null) {
      throw StoreException.permanent(
          "An Iceberg table cannot run SQL, so it takes neither --source-query nor --source-where.");
    }
  }

  private static String digest(TableName name) {
    return IcebergJson.digest(name.schema() + "/" + name.name());
  }

  private void checkStopped() {
    if (stopped) {
      throw StoreException.retryable("The session was stopped.");
    }
  }
}
