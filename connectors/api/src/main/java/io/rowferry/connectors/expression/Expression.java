package io.rowferry.connectors.expression;

import io.rowferry.connectors.expression.Query.SortKey;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A typed expression. It has no implicit conversions: the operands of an operation have the types
 * that the operation asks for, and texts that are compared have the same collation.
 */
public sealed interface Expression {
  ExpressionType type();

  /** The direct operands. The expressions inside a subquery are not among them. */
  List<Expression> children();

  /** This expression and its operands at any depth. */
  default Stream<Expression> walk() {
    return Stream.concat(Stream.of(this), children().stream().flatMap(Expression::walk));
  }

  /**
   * A constant.
   *
   * @param value the text in the format of the type's {@link Kind}, with bytes in hexadecimal
   */
  record Literal(@Nullable String value, ExpressionType type) implements Expression {
    public static Literal of(long number) {
      return new Literal(Long.toString(number), ExpressionType.INTEGER);
    }

    public static Literal of(String text) {
      return new Literal(text, ExpressionType.TEXT);
    }

    public static Literal of(boolean truth) {
      return new Literal(truth ? "1" : "0", ExpressionType.BOOLEAN);
    }

    @Override
    public List<Expression> children() {
      return List.of();
    }
  }

  /**
   * A column, by its name on the source.
   *
   * @param alias the name of the FROM item that has the column; empty outside a query
   * @param relation the table or view; null for a column of a subquery
   */
  record ColumnReference(String alias, @Nullable TableName relation, TypedColumn column)
      implements Expression {
    @Override
    public ExpressionType type() {
      return column.type();
    }

    @Override
    public List<Expression> children() {
      return List.of();
    }
  }

  /** An operator or a function of one row. */
  record Call(Operation operation, List<Expression> arguments, ExpressionType type)
      implements Expression {
    public static Call of(Operation operation, ExpressionType type, Expression... arguments) {
      return new Call(operation, List.of(arguments), type);
    }

    @Override
    public List<Expression> children() {
      return arguments;
    }
  }

  /** A function of a group of rows or, if it has a window, of the rows in that window. */
  record Aggregate(
      AggregateFunction function,
      boolean distinct,
      List<Expression> arguments,
      List<SortKey> order,
      @Nullable Window window,
      ExpressionType type)
      implements Expression {
    @Override
    public List<Expression> children() {
      List<Expression> all = new ArrayList<>(arguments);
      order.forEach(key -> all.add(key.value()));
      if (window != null) {
        all.addAll(window.partition());
        window.order().forEach(key -> all.add(key.value()));
      }
      return all;
    }
  }

  /**
   * The OVER clause of a window function.
   *
   * @param frame the frame in standard SQL, of keywords and whole numbers; empty for the default
   */
  record Window(List<Expression> partition, List<SortKey> order, String frame) {}

  /**
   * A query inside an expression.
   *
   * @param operand the value that {@link Form#IN} looks for
   */
  record Subquery(Form form, @Nullable Expression operand, Query query, ExpressionType type)
      implements Expression {
    /** How the query's rows become one value. */
    public enum Form {
      /** The only column of the only row, or NULL if there is no row. */
      VALUE,
      EXISTS,
      IN
    }

    @Override
    public List<Expression> children() {
      return operand == null ? List.of() : List.of(operand);
    }
  }
}
