package io.rowferry.connectors.file;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * Keeps the columns of tables that have no rows. Such a table becomes an empty file in JSON Lines,
 * or in CSV without a header. So that it can still be loaded, its column names and types are saved
 * as JSON in a hidden file beside it.
 */
record BlankFiles(FileTables fileTables) {
  private static final int MICROSECONDS = 6;

  boolean allBlank(List<StoredFile> files) {
    return files.stream()
        .allMatch(
            file ->
                StorageErrors.on(
                    file, () -> fileTables.format(fileTables.typeOf(file)).isBlank(file)));
  }

  /**
   * Saves the columns of an empty file that is about to be moved to {@code path}. If the file has
   * rows, deletes any columns that were saved earlier.
   */
  void saveColumns(String joined, String path, boolean noRows, List<Column> columns)
      throws IOException {
    Storage storage = fileTables.storage();
    FileFormat format = fileTables.format(fileTables.typeToWrite());
    if (format.namesColumns()) {
      return;
    }
    if (!noRows) {
      storage.delete(columnsPath(path));
      return;
    }
    String draft = joined + "-columns";
    storage.delete(draft);
    storage.write(
        draft,
        out -> {
          try (JsonGenerator json = JsonRows.FACTORY.createGenerator(out)) {
            json.writeStartObject();
            for (Column column : columns) {
              json.writeStringField(
                  column.name(), column.type().kind().name().toLowerCase(Locale.ROOT));
            }
            json.writeEndObject();
          }
        });
    storage.move(draft, columnsPath(path));
  }

  /**
   * Returns the saved columns of the first file. Empty if there are none, or if any file is not
   * blank.
   */
  Optional<List<Column>> columnsOf(List<StoredFile> files) {
    Storage storage = fileTables.storage();
    return allBlank(files)
        ? StorageErrors.call(storage, () -> storage.find(columnsPath(files.get(0).path())))
            .map(file -> StorageErrors.on(file, () -> read(file)))
        : Optional.empty();
  }

  private static List<Column> read(StoredFile file) throws IOException {
    List<Column> columns = new ArrayList<>();
    try (InputStream in = file.read(0, file.size());
        JsonParser json = JsonRows.FACTORY.createParser(in)) {
      json.nextToken();
      for (String name; (name = json.nextFieldName()) != null; ) {
        String kind = String.valueOf(json.nextTextValue());
        columns.add(Column.of(name, kind, type(Kind.valueOf(kind.toUpperCase(Locale.ROOT))), true));
      }
    } catch (JsonProcessingException | IllegalArgumentException damaged) {
      columns.clear();
    }
    if (columns.isEmpty()) {
      throw StoreException.permanent("It is not a JSON object of column names and types.");
    }
    return columns;
  }

  /** Returns the type that would be inferred for values of this kind. */
  private static ValueType type(Kind kind) {
    return switch (kind) {
      case INTEGER, FLOAT -> ValueType.precise(kind, Long.SIZE);
      case DECIMAL -> ValueType.decimal(0, 0);
      case TIME, TIMESTAMP, INSTANT -> ValueType.precise(kind, MICROSECONDS);
      case BOOLEAN, DATE, BINARY, UUID, JSON -> ValueType.of(kind);
      case TEXT, BITS, OTHER -> ValueType.of(Kind.TEXT);
    };
  }

  private static String columnsPath(String path) {
    int name = path.lastIndexOf('/') + 1;
    return path.substring(0, name) + "." + path.substring(name) + ".columns";
  }
}
