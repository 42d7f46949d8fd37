package io.rowferry.connectors.file;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Describes the files that one run added to a feed. It is stored as JSON, before those files.
 *
 * @param suffix the end of the files' names, such as {@code .parquet}
 * @param columns the table's columns, with those of the partitions but without Rowferry's own
 * @param completeSince the first load of the latest unbroken series with these columns. A watermark
 *     from before it counts rows that have since been written with other columns
 */
record StoredLoad(
    int version,
    String suffix,
    long rows,
    List<String> key,
    List<String> partitionBy,
    List<Field> columns,
    String completeSince) {
  static final int VERSION = 1;

  private static final JsonMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();

  /** A column. */
  record Field(
      String name,
      String nativeType,
      Kind kind,
      long length,
      int precision,
      int scale,
      Set<Trait> traits,
      List<String> labels) {
    static Field of(Column column) {
      ValueType type = column.type();
      return new Field(
          column.name(),
          column.nativeType(),
          type.kind(),
          type.length(),
          type.precision(),
          type.scale(),
          type.traits(),
          type.labels());
    }
  }

  static StoredLoad read(StoredFile file) throws IOException {
    try (InputStream in = file.read(0, file.size())) {
      StoredLoad load = JSON.readValue(in, StoredLoad.class);
      if (load == null || load.version() != VERSION) {
        throw StoreException.permanent(
            file.path() + " has a format that this version cannot read.");
      }
      return load;
    } catch (JsonProcessingException e) {
      throw StoreException.permanent(
          file.path() + " does not describe a load: " + e.getOriginalMessage());
    }
  }

  /** This load under its name, as the one that comes after {@code last}. */
  StoredLoad following(Optional<StoredLoad> last, String name) {
    return new StoredLoad(
        version,
        suffix,
        rows,
        key,
        partitionBy,
        columns,
        last.filter(earlier -> earlier.columnNames().equals(columnNames()))
            .map(StoredLoad::completeSince)
            .orElse(name));
  }

  private List<String> columnNames() {
    return columns.stream().map(Field::name).toList();
  }

  byte[] encode() throws IOException {
    return JSON.writeValueAsBytes(this);
  }

  /** Only the key is never NULL, because a marker has no other values. */
  List<Column> tableColumns() {
    return columns.stream()
        .map(
            field ->
                Column.of(
                    field.name(),
                    field.nativeType(),
                    new ValueType(
                        field.kind(),
                        field.length(),
                        field.precision(),
                        field.scale(),
                        field.traits(),
                        field.labels()),
                    !key.contains(field.name())))
        .toList();
  }

  /** The columns that the files themselves have. */
  List<Column> fileColumns(FileFormat format) {
    return Stream.concat(
            tableColumns().stream().filter(column -> !partitionBy.contains(column.name())),
            format.design(List.of(Feed.OPERATION, Feed.LOADED_AT)).stream())
        .toList();
  }
}
