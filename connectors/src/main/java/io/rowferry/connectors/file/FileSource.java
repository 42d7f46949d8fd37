package io.rowferry.connectors.file;

import static java.util.Objects.requireNonNullElse;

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
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads files. One that changes between the plan and the end of a read fails the run. */
final class FileSource implements SourceSession, Catalog {
  private static final Pattern LISTED_NAME =
      Pattern.compile("\\G\\s*(?:\"((?:[^\"]|\"\")+)\"|`([^`]+)`|([^,\"]*[^,\"\\s]))\\s*(?:,|$)");

  private final Folder folder;
  private final List<PieceRows> streams = new ArrayList<>();

  FileSource(Folder folder) {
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
    List<Piece> pieces =
        chunk.equals(ChunkPlan.EVERYTHING)
            ? files(selection).stream().map(file -> Piece.of(file, chunk)).toList()
            : Piece.parse(chunk);
    Selection.Since since = selection.since();
    List<Column> columns =
        since == null
            ? selection.columns()
            : Stream.concat(selection.columns().stream(), Stream.of(since.column())).toList();
    PieceRows rows =
        new PieceRows(
            folder.storage(),
            pieces,
            (file, range) -> {
              Format format = format(file);
              return format
                  .naming(names(selection))
                  .orElse(format)
                  .read(file, range, columns, batchRows);
            });
    streams.add(rows);
    return since == null ? rows : Watermark.rowsSince(since, rows, columns.size() - 1, batchRows);
  }

  @Override
  public Optional<String> highest(Selection selection, Column column, @Nullable String ceiling) {
    return Watermark.highest(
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
  public String spelling() {
    return folder.spelling();
  }

  @Override
  public void abort() {
    folder.storage().stop();
  }

  @Override
  public void close() {
    streams.forEach(PieceRows::close);
  }

  private static Selection whole(TableName name) {
    return new Selection(name, false, null, null, null, null, List.of());
  }

  private Table shape(Selection selection, List<Column> expected) {
    List<StoredFile> files = files(selection);
    List<String> names = names(selection);
    Format plain = format(files.get(0));
    Optional<Format> naming = plain.naming(names);
    Io.Work<List<Column>> describe = () -> naming.orElse(plain).columns(files, expected);
    Table table =
        Table.of(
            selection.table(),
            Table.Storage.ORDINARY,
            files.size() == 1
                ? Io.on(files.get(0), describe)
                : Io.call(folder.storage(), describe));
    if (names.isEmpty() || naming.isPresent()) {
      return table;
    }
    return Table.of(
        table.name(),
        table.storage(),
        names.stream()
            .map(
                name ->
                    table
                        .column(name)
                        .orElseThrow(
                            () ->
                                StoreException.permanent(
                                    "It has no column "
                                        + name
                                        + "; a file's select list takes names alone.")))
            .toList());
  }

  private List<StoredFile> files(Selection selection) {
    if (selection.query() != null || selection.filter() != null) {
      throw StoreException.permanent(
          "A file runs no SQL, so it takes neither --source-query nor --source-where.");
    }
    return folder.filesOf(selection.table());
  }

  /** Empty for all columns. */
  private static List<String> names(Selection selection) {
    String list = requireNonNullElse(selection.projection(), "*").strip();
    List<String> names = new ArrayList<>();
    Matcher name = LISTED_NAME.matcher(list);
    for (int end = 0; end < list.length() && !list.equals("*"); end = name.end()) {
      if (!name.find()) {
        throw StoreException.permanent(
            "The columns '" + list + "' are not names with commas between them.");
      }
      names.add(
          name.group(1) != null
              ? name.group(1).replace("\"\"", "\"")
              : requireNonNullElse(name.group(2), name.group(3)));
    }
    return names;
  }

  private FileTypes.Type type() {
    return folder.typeOf(folder.someFiles().get(0));
  }

  private Format format(StoredFile file) {
    return folder.format(folder.typeOf(file));
  }
}
