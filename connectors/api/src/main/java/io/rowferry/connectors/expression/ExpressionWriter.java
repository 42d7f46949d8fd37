package io.rowferry.connectors.expression;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/** Writes expressions and views in a target's SQL. */
public interface ExpressionWriter extends Capability, NameQuoter {
  /** Writes the text that follows DEFAULT, with any parentheses that the target needs there. */
  TranslatedSql writeDefault(
      Parsed<Expression> value, ExpressionType targetType, TargetNames names);

  /** Writes the text between the parentheses of GENERATED ALWAYS AS. */
  TranslatedSql writeGenerated(
      Parsed<Expression> value, ExpressionType targetType, TargetNames names);

  /** Writes the text between the parentheses of CHECK. */
  TranslatedSql writeCheck(Parsed<Expression> condition, TargetNames names);

  /**
   * Writes one key of an index, in parentheses. Texts that the source finds equal get equal keys.
   */
  TranslatedSql writeIndexKey(Parsed<Expression> value, TargetNames names);

  /** Writes the text that follows a partial index's WHERE. */
  TranslatedSql writeIndexCondition(Parsed<Expression> condition, TargetNames names);

  /** {@code name} is the view's name on the target. */
  TranslatedView writeView(TableName name, Parsed<Query> query, TargetNames names);

  /**
   * A view for the target.
   *
   * @param prerequisites statements that must run before the query can. Each may run twice.
   * @param create the statement that creates the view or, with a refusal, a starting point
   * @param columns the view's columns on the target; empty if it is refused
   */
  record TranslatedView(
      List<String> prerequisites, TranslatedSql query, String create, List<TypedColumn> columns) {}
}
