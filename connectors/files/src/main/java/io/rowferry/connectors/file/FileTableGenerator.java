package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/**
 * Decides a target file's columns. A new file takes them from the source. An existing file that is
 * appended to must have exactly the same columns.
 */
record FileTableGenerator(FileTables fileTables) implements DdlGenerator {
  private static final int SNIFF_BYTES = 512;

  @Override
  public boolean takesSchemaFromRows() {
    return true;
  }

  @Override
  public TableDdl create(Table wanted) {
    return design(wanted, format().design(wanted.columns()));
  }

  @Override
  public TableDdl addColumns(Table wanted) {
    return create(wanted);
  }

  @Override
  public TableDdl extend(Table wanted) {
    Storage storage = fileTables.storage();
    Optional<StoredFile> existing =
        StorageErrors.call(
            storage, () -> FileStaging.base(storage, fileTables.pathToWrite(wanted.name())));
    if (existing.isEmpty()) {
      return create(wanted);
    }
    StoredFile file = existing.get();
    Table found =
        Table.of(
            wanted.name(),
            Table.Storage.ORDINARY,
            StorageErrors.on(file, () -> format().extend(file, wanted.columns())));
    if (found.columns().size() != wanted.columns().size()
        || wanted.columns().stream().anyMatch(column -> found.column(column.name()).isEmpty())) {
      throw StoreException.permanent(
          "Rows with the columns %s cannot be added to %s, which has %s."
              .formatted(
                  Column.names(wanted.columns()), file.name(), Column.names(found.columns())));
    }
    return design(wanted, found.columns());
  }

  private TableDdl design(Table wanted, List<Column> columns) {
    StorageErrors.run(
        fileTables.storage(),
        () -> fileTables.storage().checkWritable(fileTables.pathToWrite(wanted.name())));
    if (fileTables.assumesFormat()) {
      fileTables.files().forEach(FileTableGenerator::refuseBinary);
    }
    return new TableDdl(List.of(), columns, List.of(), List.of());
  }

  /** Keeps a mistyped URL from overwriting a database or a document with CSV. */
  private static void refuseBinary(StoredFile file) {
    String start =
        StorageErrors.on(
            file,
            () -> {
              try (InputStream in = file.read(0, Math.min(file.size(), SNIFF_BYTES))) {
                return new String(in.readAllBytes(), ISO_8859_1);
              }
            });
    // UTF-16 text has zero bytes too, so allow its byte-order mark.
    if (start.indexOf(0) >= 0 && !start.startsWith("\u00ff\u00fe")) {
      throw StoreException.permanent(
          file.name()
              + " already exists and is not a text file. To overwrite it, give --sink-file-format.");
    }
  }

  private FileFormat format() {
    return fileTables.format(fileTables.typeToWrite());
  }
}
