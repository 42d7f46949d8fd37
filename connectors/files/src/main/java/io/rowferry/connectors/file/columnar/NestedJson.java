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

/** Makes a JSON cell of each value of a nested column. For one thread. */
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

  /** Whether a map with such keys is an object. Any other is an array of keys and values. */
  public static boolean namesFields(ValueType key) {
    return key.kind() == Kind.TEXT;
  }

  public JsonGenerator generator() {
    return json;
  }

  /** Adds what has been generated since the last call. */
  public void addTo(RowBatch batch) throws IOException {
    json.flush();
    batch.add(text.toByteArray());
    text.reset();
  }

  /** The plain values of one type within a nested one. */
  public static final class Leaf {
    private final RowBatch cell = new RowBatch(1, 1);
    private final JsonRows spelling;

    public Leaf(ValueType type) {
      spelling = new JsonRows(List.of(Column.neutral("leaf", type, true)), false);
    }

    /** The batch to which a value is added, and from which the other two methods take it. */
    public RowBatch cell() {
      return cell;
    }

    public void writeValue(JsonGenerator json) throws IOException {
      spelling.writeCell(json, cell, 0, 0);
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
