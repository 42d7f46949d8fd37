package io.rowferry.connectors.sql.translation;

import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import java.util.List;

/** The arguments of one call, with accessors that refuse what the function does not take. */
public record Arguments(String name, List<Expression> all) {
  public int size() {
    return all.size();
  }

  /** Refuses any other number of arguments. */
  public Arguments expect(int fewest, int most) {
    if (size() < fewest || size() > most) {
      throw new UnsupportedSqlException(
          "the function " + name + " with " + size() + (size() == 1 ? " argument" : " arguments"));
    }
    return this;
  }

  public Arguments expect(int count) {
    return expect(count, count);
  }

  public Expression only() {
    return expect(1).get(0);
  }

  public Expression get(int index) {
    return expect(index + 1, Integer.MAX_VALUE).all.get(index);
  }

  public Expression number(int index) {
    return Coercions.number(get(index));
  }

  public Expression integer(int index) {
    return Coercions.integer(get(index));
  }

  public String constant(int index) {
    return Literals.constant(get(index), "an argument " + (index + 1) + " of " + name);
  }

  /** A constant integer, or {@code absent} if the call has no such argument. */
  public int constantInteger(int index, int absent) {
    return index < size()
        ? Literals.constantInteger(get(index), "an argument " + (index + 1) + " of " + name)
        : absent;
  }

  public UnsupportedSqlException unknown() {
    return new UnsupportedSqlException(
        (Character.isLetter(name.charAt(0)) ? "the function " : "the operator ") + name);
  }
}
