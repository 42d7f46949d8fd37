package io.rowferry.connectors.file;

import io.rowferry.connectors.Capabilities;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.text.ColumnTypeInference;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.InferredTypes;
import io.rowferry.connectors.source.OpenTransactions;
import io.rowferry.connectors.source.RowSkipping;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.BlankTables;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads tables from files. The run fails if a file changes between planning and the end of its
 * read.
 */
final class FileSource implements SourceSession, Catalog, BlankTables, RowSkipping {

  private final FileTables fileTables;
  private final List<Runnable> closers = new ArrayList<>();

  FileSource(FileTables fileTables) {
    this.fileTables = fileTables;
  }

  @Override
  public String skippedRowsWarning(String table, long rows) {
    return ("Skipped %d row(s) of %s that had only delimiters. The parameter"
            + " format.ignoreEmptyLines=false loads them as NULLs.")
        .formatted(rows, table);
  }

  @Override
  public Capabilities capabilities() {
    return Capabilities.NONE
        .with(OpenTransactions.class, () -> new FeedWriters(fileTables))
        .with(InferredTypes.class, () -> ColumnTypeInference::isInferred)
        .with(BlankTables.class, () -> this)
        .with(RowSkipping.class, () -> this);
  }

  @Override
  public Catalog catalog() {
    return this;
  }

  @Override
  public String identity() {
    return fileTables.identity(type());
  }

  @Override
  public List<String> searchPath() {
    return List.of("");
  }

  @Override
  public List<Entry> entries() {
    List<Entry> feeds = fileTables.feedEntries();
    List<StoredFile> files = feeds.isEmpty() ? fileTables.requireFiles() : fileTables.files();
    return Stream.concat(fileTables.entries(files).stream(), feeds.stream()).distinct().toList();
  }

  @Override
  public Optional<TableName> soleTable() {
    return fileTables.soleTable();
  }

  @Override
  public boolean hasDottedNames() {
    return true;
  }

  @Override
  public Optional<Table> describeFor(TableName name, List<Column> wanted) {
    return shapeLike(Selection.of(name), () -> wanted);
  }

  @Override
  public Table describe(TableName name) {
    return shape(Selection.of(name));
  }

  @Override
  public boolean isBlank(TableName name) {
    return Feed.find(fileTables, name).isEmpty()
        && new BlankFiles(fileTables).allBlank(fileTables.filesOf(name));
  }

  @Override
  public Table shape(Selection selection) {
    return shape(selection, List.of());
  }

  @Override
  public Optional<Table> shapeLike(Selection selection, Supplier<List<Column>> expected) {
    return feed(selection).isPresent() || format(files(selection).get(0)).storesTypes()
        ? Optional.empty()
        : Optional.of(shape(selection, expected.get()));
  }

  @Override
  public Splitter splitter() {
    return new FeedSplitter(fileTables, new FileSplitter(fileTables));
  }

  @Override
  public RowStream read(Selection selection, String chunk, int batchRows) {
    Selection.Since since = selection.since();
    List<Column> columns =
        since == null
            ? selection.columns()
            : Stream.concat(selection.columns().stream(), Stream.of(since.column())).toList();
    Optional<Feed> feed = chunk.equals(ChunkPlan.EVERYTHING) ? feed(selection) : Optional.empty();
    RowStream rows =
        feed.isPresent()
            ? readFeed(feed.get(), columns, batchRows)
            : readFiles(selection, chunk, columns, batchRows);
    return since == null
        ? rows
        : WatermarkFilter.rowsSince(since, rows, columns.size() - 1, batchRows);
  }

  private RowStream readFeed(Feed feed, List<Column> columns, int batchRows) {
    FeedRows rows = new FeedRows(feed, columns, batchRows);
    closers.add(rows::close);
    return rows;
  }

  private RowStream readFiles(
      Selection selection, String chunk, List<Column> columns, int batchRows) {
    List<FileSplit> splits =
        chunk.equals(ChunkPlan.EVERYTHING)
            ? files(selection).stream().map(FileSplit::of).toList()
            : FileSplit.parse(chunk);
    List<String> listed = FileColumns.names(selection);
    List<String> names =
        listed.isEmpty() || !fileTables.isPattern()
            ? listed
            : new FileColumns(fileTables, files(selection), listed).ownNames();
    FileSplitRows rows =
        new FileSplitRows(
            fileTables.storage(),
            splits,
            (file, range) -> {
              FileFormat format = format(file).naming(names).orElse(format(file));
              return fileTables
                  .partitions()
                  .read(file, columns, own -> format.read(file, range, own, batchRows));
            });
    closers.add(rows::close);
    return rows;
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    return WatermarkFilter.highest(this, selection, column, ceiling);
  }

  @Override
  public boolean mayRead(Selection selection, TableName table) {
    return fileTables.matches(table, type());
  }

  @Override
  public String formatSettings() {
    return fileTables.formatSettings();
  }

  @Override
  public void abort() {
    fileTables.storage().stop();
  }

  @Override
  public void close() {
    closers.forEach(Runnable::run);
  }

  private Table shape(Selection selection, List<Column> expected) {
    Optional<Table> feed = feed(selection).map(Feed::table);
    if (feed.isPresent()) {
      Table table = feed.get();
      List<Column> columns = FileColumns.select(table.columns(), FileColumns.names(selection));
      return Column.names(columns).containsAll(table.primaryKey())
          ? table.withColumns(columns)
          : Table.of(table.name(), table.storage(), columns);
    }
    return Table.of(
        selection.table(),
        Table.Storage.ORDINARY,
        new FileColumns(fileTables, files(selection), FileColumns.names(selection)).find(expected));
  }

  private Optional<Feed> feed(Selection selection) {
    refuseSql(selection);
    return Feed.find(fileTables, selection.table());
  }

  private List<StoredFile> files(Selection selection) {
    refuseSql(selection);
    return fileTables.filesOf(selection.table());
  }

  private static void refuseSql(Selection selection) {
    if (selection.query() != null || selection.filter() != null) {
      throw StoreException.permanent(
          "A file cannot run SQL, so it takes neither --source-query nor --source-where.");
    }
  }

  private FileTypes.Type type() {
    return fileTables.files().isEmpty() && !fileTables.feedEntries().isEmpty()
        ? fileTables.typeToWrite()
        : fileTables.typeOf(fileTables.requireFiles().get(0));
  }

  private FileFormat format(StoredFile file) {
    return fileTables.format(fileTables.typeOf(file));
  }
}
