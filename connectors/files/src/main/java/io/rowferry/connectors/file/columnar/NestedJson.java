package io.rowferry.connectors.file.columnar;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Converts the values of a nested column to JSON cells. Not thread-safe. */
public final class NestedJson {
  private final ByteArrayOutputStream text = new ByteArrayOutputStream();
  private final JsonGenerator json;

  public NestedJson() {
    try {
      json = JsonRows.FACTORY.createGenerator(text).setRootValueSeparator(null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Whether a map with this key type becomes a JSON object. Other maps become arrays of key-value
   * pairs.
   */
  public static boolean isObjectKey(ValueType key) {
    return key.kind() == Kind.TEXT;
  }

  public JsonGenerator generator() {
    return json;
  }

  /** Adds the JSON that has been written since the last call as one cell. */
  public void addTo(RowBatch batch) throws IOException {
    json.flush();
    batch.add(text.toByteArray());
    text.reset();
  }

  /** Writes the primitive values of one type inside a nested value. */
  public static final class Leaf {
    private final RowBatch cell = new RowBatch(1, 1);
    private final JsonRows formatter;

    public Leaf(ValueType type) {
      formatter = new JsonRows(List.of(Column.neutral("leaf", type, true)), false);
    }

    /** A one-cell batch. Add a value to it, then call {@link #writeValue} or {@link #writeName}. */
    public RowBatch cell() {
      return cell;
    }

    public void writeValue(JsonGenerator json) throws IOException {
      formatter.writeCell(json, cell, 0, 0);
      cell.clear();
    }

    public void writeName(JsonGenerator json) throws IOException {
      String name = cell.text(0, 0);
      if (name == null) {
        throw StoreException.permanent("A map has NULL for a key.");
      }
      json.writeFieldName(name);
      cell.clear();
    }
  }
}
