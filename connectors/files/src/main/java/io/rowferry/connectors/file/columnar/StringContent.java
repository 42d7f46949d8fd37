package io.rowferry.connectors.file.columnar;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Utf8;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The logical type of a string column. A value for which the format has no type is written as text.
 * The file's metadata records the original type, so that the value is read back as that type.
 */
public enum StringContent {
  TEXT(null),
  JSON(null),
  DECIMAL("-?\\d+(\\.\\d+)?|NaN|-?Infinity"),
  TIME("([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?|24:00:00(\\.0{1,9})?"),
  DURATION("-?\\d{2,3}:[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?"),
  UUID("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"),
  BITS("[01]*");

  /** The metadata key, or its prefix if the key also names a column. */
  public static final String NOTE = "rowferry.form";

  private static final int MAX_DECIMAL_DIGITS = 38;

  @SuppressWarnings("ImmutableEnumChecker")
  private final @Nullable Pattern pattern;

  StringContent(@Nullable String pattern) {
    this.pattern = pattern == null ? null : Pattern.compile(pattern);
  }

  public static StringContent noted(@Nullable String note) {
    return Arrays.stream(values()).filter(form -> form.note().equals(note)).findAny().orElse(TEXT);
  }

  public static StringContent of(ValueType type) {
    return switch (type.kind()) {
      case JSON -> JSON;
      case DECIMAL, INTEGER -> DECIMAL;
      case TIME -> type.has(Trait.DURATION) ? DURATION : TIME;
      case UUID -> UUID;
      case BITS -> BITS;
      case TEXT, OTHER, BOOLEAN, FLOAT, BINARY, DATE, TIMESTAMP, INSTANT -> TEXT;
    };
  }

  /**
   * Returns a decimal type that holds every finite value of the given one, with a scale from 0 to
   * its precision. Returns null if that needs more than 38 digits, which other readers round or
   * reject.
   */
  public static @Nullable ValueType fixedDecimal(ValueType type) {
    int scale = Math.max(0, type.scale());
    int precision = Math.max(0, type.precision() - type.scale()) + scale;
    return type.precision() == 0 || precision > MAX_DECIMAL_DIGITS
        ? null
        : ValueType.decimal(precision, scale);
  }

  public String note() {
    return name().toLowerCase(Locale.ROOT);
  }

  public ValueType type() {
    return switch (this) {
      case TEXT -> ValueType.of(Kind.TEXT).with(Trait.NUL);
      case JSON -> ValueType.of(Kind.JSON);
      case DECIMAL -> ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY);
      case TIME -> ValueType.precise(Kind.TIME, 9);
      case DURATION -> ValueType.precise(Kind.TIME, 9).with(Trait.DURATION);
      case UUID -> ValueType.of(Kind.UUID);
      case BITS -> ValueType.of(Kind.BITS);
    };
  }

  /**
   * Validates the cell, because other tools may keep a file's metadata while changing its values.
   */
  public void add(RowBatch batch, byte[] source, int start, int length) {
    if (pattern != null
        && !pattern.matcher(new String(source, start, length, ISO_8859_1)).matches()) {
      throw StoreException.permanent(
          "The file's metadata "
              + NOTE
              + " says '"
              + note()
              + "', but a value does not have that form.");
    }
    // Neither the Parquet nor the ORC library validates text.
    if (!Utf8.isWellFormed(source, start, length)) {
      throw StoreException.permanent("A string is not UTF-8.");
    }
    batch.add(source, start, length);
  }
}
