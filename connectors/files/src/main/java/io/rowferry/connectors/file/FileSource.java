package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.FileCatalog;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads files. One that changes between the plan and the end of a read fails the run. */
final class FileSource implements SourceSession, FileCatalog {

  private final FileTables folder;
  private final List<FileSplitRows> streams = new ArrayList<>();

  FileSource(FileTables folder) {
    this.folder = folder;
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return folder.identity(type());
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public List<Entry> entries() {
    return folder.entries(folder.someFiles());
  }

  @Override
  public Optional<TableName> soleTable() {
    return folder.soleTable();
  }

  @Override
  public boolean hasDottedNames() {
    return true;
  }

  @Override
  public Optional<Table> describeFor(TableName name, List<Column> wanted) {
    return shapeLike(whole(name), () -> wanted);
  }

  @Override
  public Table describe(TableName name) {
    return shape(whole(name));
  }

  @Override
  public boolean isBlank(TableName name) {
    return new BlankFiles(folder).areAll(folder.filesOf(name));
  }

  @Override
  public Table shape(Selection selection) {
    return shape(selection, List.of());
  }

  @Override
  public Optional<Table> shapeLike(Selection selection, Supplier<List<Column>> expected) {
    return format(files(selection).get(0)).storesTypes()
        ? Optional.empty()
        : Optional.of(shape(selection, expected.get()));
  }

  @Override
  public OpenTransactions openTransactions() {
    return OpenTransactions.NONE;
  }

  @Override
  public Splitter splitter() {
    return new FileSplitter(folder);
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    List<FileSplit> pieces =
        chunk.equals(ChunkPlan.EVERYTHING)
            ? files(selection).stream().map(FileSplit::of).toList()
            : FileSplit.parse(chunk);
    Selection.Since since = selection.since();
    List<Column> columns =
        since == null
            ? selection.columns()
            : Stream.concat(selection.columns().stream(), Stream.of(since.column())).toList();
    List<String> listed = FileColumns.names(selection);
    List<String> names =
        listed.isEmpty() || !folder.isPattern()
            ? listed
            : new FileColumns(folder, files(selection), listed).ownNames();
    FileSplitRows rows =
        new FileSplitRows(
            folder.storage(),
            pieces,
            (file, range) -> {
              FileFormat format = format(file).naming(names).orElse(format(file));
              return folder
                  .partitions()
                  .read(file, columns, own -> format.read(file, range, own, batchRows));
            });
    streams.add(rows);
    return since == null
        ? rows
        : WatermarkFilter.rowsSince(since, rows, columns.size() - 1, batchRows);
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    return WatermarkFilter.highest(
        read(
            selection.withSince(null).withColumns(List.of(column)),
            ChunkPlan.EVERYTHING,
            RowBatch.DEFAULT_ROWS),
        ceiling);
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    return folder.matches(table, type());
  }

  @Override
  public String formatSettings() {
    return folder.formatSettings();
  }

  @Override
  public void abort() {
    folder.storage().stop();
  }

  @Override
  public void close() {
    streams.forEach(FileSplitRows::close);
  }

  private static Selection whole(TableName name) {
    return new Selection(name, false, null, null, null, null, List.of());
  }

  private Table shape(Selection selection, List<Column> expected) {
    return Table.of(
        selection.table(),
        Table.Storage.ORDINARY,
        new FileColumns(folder, files(selection), FileColumns.names(selection)).find(expected));
  }

  private List<StoredFile> files(Selection selection) {
    if (selection.query() != null || selection.filter() != null) {
      throw StoreException.permanent(
          "A file runs no SQL, so it takes neither --source-query nor --source-where.");
    }
    return folder.filesOf(selection.table());
  }

  private FileTypes.Type type() {
    return folder.typeOf(folder.someFiles().get(0));
  }

  private FileFormat format(StoredFile file) {
    return folder.format(folder.typeOf(file));
  }
}
