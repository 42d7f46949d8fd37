package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.RowEditor;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;

/** Applies a stream's changes, as position deletes and new data files. */
record IcebergRowEditor(IcebergTransaction transaction) implements RowEditor {
  @Override
  public void delete(TableName table, List<Column> key, RowBatch keys) {
    transaction.edit(
        table,
        edit -> {
          List<NestedField> fields = edit.table().fieldsFor(key);
          return deleteRows(edit, fields, fields, keys);
        });
  }

  /** {@link #put} deletes the old rows itself, once it knows that the new ones can be written. */
  @Override
  public void vacate(TableName table, List<Column> key, RowBatch keys) {}

  @Override
  public void put(TableName table, List<Column> columns, List<String> key, RowBatch rows) {
    transaction.edit(
        table,
        edit -> {
          List<NestedField> fields = edit.table().fieldsFor(columns);
          List<LiveFile> written = edit.write(fields, RowStream.of(rows));
          if (!key.isEmpty()) {
            deleteRows(edit, edit.table().fields(key), fields, rows);
          }
          written.forEach(edit::add);
          return true;
        });
  }

  @Override
  public void update(TableName table, List<Column> columns, List<Column> key, RowBatch rows) {
    transaction.edit(
        table,
        edit -> {
          new RowUpdates(
                  edit,
                  EditLog.Action.UPDATE,
                  IcebergTable.ids(edit.table().fieldsFor(columns)),
                  edit.table().fieldsFor(key))
              .apply(RowStream.of(rows));
          return true;
        });
  }

  @Override
  public List<String> columnNames(TableName table) {
    return transaction
        .find(table)
        .map(found -> found.schema().columns().stream().map(NestedField::name).toList())
        .orElse(List.of());
  }

  @Override
  public void deleteOneEach(TableName table, List<Column> columns, RowBatch rows) {
    boolean deleted =
        transaction.edit(
            table,
            edit -> {
              List<NestedField> fields = edit.table().fieldsFor(columns);
              KeyHasher hasher = new KeyHasher(fields);
              return edit.deleteOneEach(fields, hashes(hasher, rows), hasher);
            });
    if (!deleted) {
      throw StoreException.badRow("The row to be deleted is not in the replica.", null);
    }
  }

  @Override
  public void fill(TableName table, Column column, RowBatch value) {
    transaction.edit(
        table,
        edit -> {
          edit.fill(edit.table().fieldsFor(List.of(column)).get(0), value);
          return true;
        });
  }

  private static long deleteRows(
      TableEdit edit, List<NestedField> key, List<NestedField> fields, RowBatch rows) {
    KeyHasher hasher = new KeyHasher(key, fields);
    return edit.delete(key, hashes(hasher, rows), hasher);
  }

  private static KeyHashes hashes(KeyHasher hasher, RowBatch rows) {
    KeyHashes hashes = new KeyHashes();
    for (int row = 0; row < rows.rows(); row++) {
      hasher.add(rows, row, hashes, row);
    }
    return hashes;
  }
}
