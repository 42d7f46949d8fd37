package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Types.NestedField;

/** A table as of one version of its metadata. */
record IcebergTable(
    Warehouse warehouse, TableName name, TableOperations operations, TableMetadata metadata) {
  /** The field ids of a key that Iceberg does not allow as an identifier, such as a float. */
  static final String KEY = "rowferry.key";

  Schema schema() {
    return metadata.schema();
  }

  StorageFileIo io() {
    return warehouse.io();
  }

  IcebergTable with(TableMetadata other) {
    return new IcebergTable(warehouse, name, operations, other);
  }

  /** The library's view of the given operations. It reports no metrics. */
  BaseTable through(TableOperations other) {
    return new BaseTable(other, name.toString(), report -> {});
  }

  /** -1 if the table has no snapshot yet. */
  long snapshotId() {
    return metadata.currentSnapshot() == null ? -1 : metadata.currentSnapshot().snapshotId();
  }

  Table describe(boolean forReading) {
    return new Table(
        name,
        Table.Storage.ORDINARY,
        schema().columns().stream().map(field -> IcebergTypes.column(field, forReading)).toList(),
        key().stream().map(NestedField::name).toList(),
        List.of(),
        List.of(),
        NativeParts.NONE);
  }

  List<NestedField> key() {
    Set<Integer> ids = new HashSet<>(schema().identifierFieldIds());
    if (ids.isEmpty()) {
      Pattern.compile("\\d{1,9}")
          .matcher(metadata.property(KEY, ""))
          .results()
          .forEach(id -> ids.add(Integer.valueOf(id.group())));
    }
    List<NestedField> key =
        schema().columns().stream().filter(field -> ids.contains(field.fieldId())).toList();
    return key.size() == ids.size() ? key : List.of();
  }

  List<NestedField> fields(List<String> names) {
    return names.stream()
        .map(
            wanted ->
                Optional.ofNullable(schema().asStruct().field(wanted))
                    .orElseThrow(
                        () -> StoreException.permanent(name + " has no column " + wanted + ".")))
        .toList();
  }

  /** The fields for values that were checked against these columns' types. */
  List<NestedField> fieldsFor(List<Column> columns) {
    List<NestedField> fields = fields(Column.names(columns));
    for (int i = 0; i < fields.size(); i++) {
      if (IcebergTypes.column(fields.get(i), false).type().kind() != columns.get(i).type().kind()) {
        throw StoreException.permanent(
            "Column "
                + fields.get(i).name()
                + " of "
                + name
                + " has changed its type to "
                + fields.get(i).type()
                + ".");
      }
    }
    return fields;
  }

  List<NestedField> fieldsById(List<Integer> ids) {
    return ids.stream()
        .map(
            id ->
                Optional.ofNullable(schema().asStruct().field(id))
                    .orElseThrow(
                        () ->
                            StoreException.permanent(
                                "A column that Rowferry needs was dropped from " + name + ".")))
        .toList();
  }

  static List<Integer> ids(List<NestedField> fields) {
    return fields.stream().map(NestedField::fieldId).toList();
  }

  void checkWritable() {
    if (metadata.formatVersion() != 2) {
      throw StoreException.permanent(
          name
              + " has Iceberg's format version "
              + metadata.formatVersion()
              + ". Rowferry writes only version 2, which has position delete files.");
    }
  }

  /** False if the table shares files with another, as a clone does. */
  boolean ownsItsFiles() {
    return metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true);
  }

  String dataFolder() {
    return metadata
        .property(TableProperties.WRITE_DATA_LOCATION, metadata.location() + "/data")
        .replaceFirst("/+$", "");
  }

  String metadataFolder() {
    return metadata
        .property(TableProperties.WRITE_METADATA_LOCATION, metadata.location() + "/metadata")
        .replaceFirst("/+$", "");
  }

  /** Starts the name of each file that is written to this table under this ledger. */
  String filePrefix() {
    return "rowferry-"
        + IcebergJson.digest(warehouse.workFolder() + metadata.uuid()).substring(0, 8)
        + "-";
  }

  /** {@code owner} is the id of the transaction or the staging table that writes the file. */
  String newFile(String owner, String suffix) {
    return dataFolder() + "/" + filePrefix() + owner + "-" + IcebergJson.newId() + suffix;
  }
}
