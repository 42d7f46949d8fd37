package io.rowferry.connectors.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.sql.translation.SqlReader;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Catalogs put parentheses around every operator and join, so their SQL is deeply nested. */
class NestedSqlTest {
  private static final Relation TABLE =
      new Relation(new TableName("", "t"), List.of(new TypedColumn("a", ExpressionType.INTEGER)));
  private static final int DEPTH = 30;

  private final SqlReader reader = new SqlReader(() -> new SqliteRules(column -> 0));

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(? + 1)",
        "((a = 1) OR ?)",
        "(? AND (a > 1))",
        "iif((a > 1), 2, ?)",
        "coalesce(?, 0)",
        "(CASE WHEN (a = 1) THEN 1 ELSE ? END)",
        "(SELECT ? FROM t)",
        "cast(? AS INTEGER)"
      })
  void nestedExpressionsAreRead(String step) {
    String sql = "a";
    for (int level = 0; level < DEPTH; level++) {
      sql = step.replace("?", sql);
    }
    assertThat(view("SELECT " + sql + " FROM t").refusal()).isNull();
  }

  @Test
  void nestedJoinsAreRead() {
    String from = "t t0";
    for (int level = 1; level <= DEPTH; level++) {
      from = "(" + from + " LEFT JOIN t t" + level + " ON ((t0.a = t" + level + ".a)))";
    }
    assertThat(view("SELECT t0.a FROM " + from).refusal()).isNull();
  }

  @Test
  void sqlThatWouldOverflowTheStackIsRefused() {
    assertThat(view("SELECT a" + " + a".repeat(20_000) + " FROM t").refusal())
        .contains("nested this deeply");
  }

  private Parsed<Query> view(String query) {
    return reader.readView(
        new ViewReader.View(new TableName("", "v"), List.of(), query, List.of()),
        name -> Optional.of(TABLE));
  }
}
