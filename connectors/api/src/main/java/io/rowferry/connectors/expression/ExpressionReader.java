package io.rowferry.connectors.expression;

import io.rowferry.connectors.Capability;

/** Reads the expressions in a source's catalog. */
public interface ExpressionReader extends Capability, NameQuoter {
  /** Reads a check, without the word CHECK, or the condition of a partial index. */
  Parsed<Expression> readCondition(String sql, Relation table);

  /** Reads a default or a generation expression, and converts it to its column's type. */
  Parsed<Expression> readValue(String sql, Relation table, ExpressionType columnType);

  /** Reads one expression of an index, without ASC or DESC. */
  Parsed<Expression> readIndexKey(String sql, Relation table);
}
