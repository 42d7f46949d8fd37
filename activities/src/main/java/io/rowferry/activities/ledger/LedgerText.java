package io.rowferry.activities.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.Strings;
import com.google.common.hash.Hashing;
import io.rowferry.connectors.table.TableName;
import java.io.UncheckedIOException;

/** Formats the ledger's records and their names. */
public final class LedgerText {
  public static final ObjectMapper JSON =
      JsonMapper.builder()
          .visibility(PropertyAccessor.IS_GETTER, JsonAutoDetect.Visibility.NONE)
          // A chunk's bounds must survive in a sink with a limited character set.
          .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
          .build();

  private LedgerText() {}

  /** Derives a short ASCII name from any text. */
  public static String digest(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString().substring(0, 32);
  }

  public static String digest(TableName table) {
    return digest(table.schema() + "\0" + table.name());
  }

  /** Pads the number with zeros, so that names sort in numeric order. */
  static String name(int number) {
    return Strings.padStart(Integer.toString(number), 10, '0');
  }

  public static String write(Object value) {
    try {
      return JSON.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
