package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;

/** A new file takes its columns from the rows; one that is added to must have just the same. */
record FileTableGenerator(FileTables folder) implements DdlGenerator {
  private static final int GLANCE = 512;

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
    Storage storage = folder.storage();
    Optional<StoredFile> existing =
        StorageErrors.call(
            storage, () -> FileStaging.base(storage, folder.pathToWrite(wanted.name())));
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
        folder.storage(), () -> folder.storage().checkWritable(folder.pathToWrite(wanted.name())));
    if (folder.assumesFormat()) {
      folder.files().forEach(FileTableGenerator::refuseBinary);
    }
    return new TableDdl(List.of(), columns, List.of(), List.of());
  }

  /** A mistyped URL must not put CSV in the place of a database or a document. */
  private static void refuseBinary(StoredFile file) {
    String start =
        StorageErrors.on(
            file,
            () -> {
              try (InputStream in = file.read(0, Math.min(file.size(), GLANCE))) {
                return new String(in.readAllBytes(), ISO_8859_1);
              }
            });
    // UTF-16 has zero bytes too.
    if (start.indexOf(0) >= 0 && !start.startsWith("\u00ff\u00fe")) {
      throw StoreException.permanent(
          file.name()
              + " is there already, and is no text. To write over it, give --sink-file-format.");
    }
  }

  private FileFormat format() {
    return folder.format(folder.typeToWrite());
  }
}
