package io.rowferry.connectors.table;

import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column.
 *
 * @param nativeType the type in its own store's words; empty where it has none yet
 * @param generated whether the store computes it, so that it cannot be written
 * @param wireType equal for columns whose bytes can pass undecoded; null if they cannot
 * @param definition all that follows the name in CREATE TABLE on a like engine
 * @param verbatim whether the cells go to or come from a column of the very same native type. A
 *     store may then spell them its own way, to keep what the neutral spelling would lose.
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

  /** Stands in a selection for a cell that is always NULL. */
  public static final Column BLANK = neutral("", ValueType.of(Kind.TEXT), true);

  /**
   * A sink table has it where rows may have more columns than analysis saw. Between like engines it
   * carries all those, in the store's own form. A cell's first four bytes, little-endian, count the
   * bytes of values that follow; what comes after those is only the order of the row's columns, and
   * is not compared.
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

  /** The type alone, with no default, identity or expression. */
  public Column plain() {
    return new Column(name, nativeType, type, nullable, false, wireType, null, verbatim);
  }

  public Column asVerbatim() {
    return new Column(name, nativeType, type, nullable, generated, wireType, definition, true);
  }

  /** The same column, read as text if its values have offsets that an instant would lose. */
  public Column keepingOffset() {
    return type.has(Trait.OFFSET)
        ? of(
            name,
            nativeType,
            ValueType.sized(Kind.TEXT, MAX_MOMENT_LENGTH).with(Trait.OFFSET),
            nullable)
        : this;
  }

  /** Whether it came of {@link #keepingOffset}. */
  public boolean keepsOffset() {
    return type.kind() == Kind.TEXT && type.has(Trait.OFFSET);
  }

  public static List<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).toList();
  }
}
