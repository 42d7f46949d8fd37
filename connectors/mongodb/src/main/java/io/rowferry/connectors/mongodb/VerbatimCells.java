package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import java.util.Arrays;
import java.util.HexFormat;
import org.bson.BsonType;
import org.bson.io.BasicOutputBuffer;

/**
 * Encodes BSON values as cells that decode to the same bytes, for copies from MongoDB to MongoDB.
 * Common key types stay readable, because error messages show cells. Not thread-safe.
 */
final class VerbatimCells {
  private static final int MAX_READABLE_BYTES = 96;
  private static final String OBJECT_ID = "ObjectId(";
  private static final byte RAW = '#';

  private final BsonToJson toJson = new BsonToJson();
  private final JsonToBson toBson = new JsonToBson();

  void read(BsonCursor field, RowBatch batch) {
    int length = field.end - field.value;
    switch (field.type()) {
      case INT32 -> batch.addText(Long.toString(field.integer()));
      case INT64 -> batch.addText(field.integer() + "L");
      case OBJECT_ID ->
          batch.addText(
              OBJECT_ID + HexFormat.of().formatHex(field.data, field.value, field.end) + ")");
      case STRING -> {
        int at = batch.sizeInBytes();
        byte[] cells = batch.reserve(length - 3);
        System.arraycopy(field.data, field.value + 3, cells, at, length - 3);
        cells[at] = '"';
        cells[at + length - 4] = '"';
        batch.addWritten(length - 3);
      }
      default -> {
        boolean keylike = field.type() == BsonType.DOCUMENT || field.type() == BsonType.BINARY;
        if (!keylike || length > MAX_READABLE_BYTES || !tryAddAsJson(field, batch)) {
          int at = batch.sizeInBytes();
          byte[] cells = batch.reserve(length + 2);
          cells[at] = RAW;
          cells[at + 1] = field.data[field.start];
          System.arraycopy(field.data, field.value, cells, at + 2, length);
          batch.addWritten(length + 2);
        }
      }
    }
  }

  void write(BasicOutputBuffer out, byte[] name, byte[] data, int start, int length) {
    switch (data[start]) {
      case RAW -> {
        BsonCursor.begin(out, BsonType.findByValue(data[start + 1]), name);
        out.writeBytes(data, start + 2, length - 2);
      }
      case '"' -> BsonFieldWriter.string(out, name, data, start + 1, length - 2);
      case '{' -> BsonCursor.at(toBson.parse(data, start, length)).copy(out, name);
      case 'O' -> {
        BsonCursor.begin(out, BsonType.OBJECT_ID, name);
        out.writeBytes(
            HexFormat.of()
                .parseHex(
                    new String(data, start, length, US_ASCII), OBJECT_ID.length(), length - 1));
      }
      default -> {
        boolean wide = data[start + length - 1] == 'L';
        BsonFieldWriter.integer(
            out,
            name,
            Long.parseLong(new String(data, start, length - (wide ? 1 : 0), US_ASCII)),
            wide);
      }
    }
  }

  private boolean tryAddAsJson(BsonCursor field, RowBatch batch) {
    byte[] json = toJson.format(field);
    try {
      BsonCursor back = BsonCursor.at(toBson.parse(json, 0, json.length));
      if (back.type() != field.type()
          || !Arrays.equals(back.data, back.value, back.end, field.data, field.value, field.end)) {
        return false;
      }
    } catch (StoreException noJson) {
      return false;
    }
    batch.add(json);
    return true;
  }
}
