package io.rowferry.connectors.table;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column.
 *
 * @param nativeType the store's own name for the type; empty if it has none yet
 * @param generated whether the store computes it, so that it cannot be written
 * @param wireType equal for two columns whose bytes can be copied undecoded; null if they cannot
 * @param definition the text after the name in CREATE TABLE, for use on the same engine
 * @param verbatim whether the column at the other end has the same native type. The store may then
 *     use its own cell format, to keep what the neutral format would lose.
 */
public record Column(
    String name,
    String nativeType,
    ValueType type,
    boolean nullable,
    boolean generated,
    @Nullable String wireType,
    @Nullable String definition,
    boolean verbatim) {

  private static final int MAX_MOMENT_LENGTH = 48;

  /** A placeholder in a selection. Its cells are always NULL. */
  public static final Column BLANK = neutral("", ValueType.of(Kind.TEXT), true);

  /**
   * A pseudo-column of a sink table whose rows may have more columns than analysis saw. Between
   * stores of the same engine, it carries all those columns in the store's own format. A cell
   * starts with the length of the values, as four little-endian bytes. The bytes after the values
   * only record the column order, and are not compared.
   */
  public static final Column REST =
      new Column(
          "(other fields)", "any", ValueType.of(Kind.BINARY), true, false, "rest", null, true);

  public static Column neutral(String name, ValueType type, boolean nullable) {
    return of(name, "", type, nullable);
  }

  public static Column of(String name, String nativeType, ValueType type, boolean nullable) {
    return new Column(name, nativeType, type, nullable, false, null, null, false);
  }

  public Column named(String newName) {
    return new Column(
        newName, nativeType, type, nullable, generated, wireType, definition, verbatim);
  }

  public Column withNullable(boolean mayBeNull) {
    return new Column(name, nativeType, type, mayBeNull, generated, wireType, definition, verbatim);
  }

  /** Returns the column without its default, identity or generation expression. */
  public Column plain() {
    return new Column(name, nativeType, type, nullable, false, wireType, null, verbatim);
  }

  public Column asVerbatim() {
    return new Column(name, nativeType, type, nullable, generated, wireType, definition, true);
  }

  /** Returns the column as text if its values have UTC offsets, which an instant would lose. */
  public Column keepingOffset() {
    return type.has(Trait.OFFSET)
        ? of(
            name,
            nativeType,
            ValueType.sized(Kind.TEXT, MAX_MOMENT_LENGTH).with(Trait.OFFSET),
            nullable)
        : this;
  }

  /** Whether {@link #keepingOffset} turned this column into text. */
  public boolean keepsOffset() {
    return type.kind() == Kind.TEXT && type.has(Trait.OFFSET);
  }

  /**
   * Whether it is JSON whose strings cannot hold a NUL. This is not a trait, because the ledgers of
   * running streams hold this type, and would see a new trait as a changed column.
   */
  public boolean refusesNulInJson() {
    return type.kind() == Kind.JSON && (nativeType.equals("jsonb") || "jsonb".equals(wireType));
  }

  public static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }
}
