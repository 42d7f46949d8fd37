package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.migration.ResultComparer;
import io.rowferry.activities.migration.ResultComparer.Verdict;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.expression.Variation;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.testkit.Db;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Gives the comparison translations that are wrong on purpose, and ones that prove nothing. */
class ResultComparerTest {
  private static final String[] ROWS = {
    "CREATE TABLE t (id int, a int, s varchar(9))",
    "INSERT INTO t VALUES (1, 7, 'x'), (2, 4, 'X'), (2, 4, 'X'), (3, NULL, '')"
  };
  private static final TypedColumn ID = new TypedColumn("id", ExpressionType.INTEGER);
  private static final TypedColumn NUMBER = new TypedColumn("result", ExpressionType.decimal(4));
  private static final TypedColumn TEXT = new TypedColumn("result", ExpressionType.TEXT);

  private static Store<SourceSession> source;
  private static Store<SourceSession> target;

  @BeforeAll
  static void open() {
    source = open(SqlEngine.MARIADB.create(ROWS));
    target = open(SqlEngine.POSTGRES.create(ROWS));
  }

  @AfterAll
  static void close() {
    source.close();
    target.close();
  }

  @Test
  void equalValuesInOtherFormatsAndOrderAreAccepted() {
    assertThat(compare("id, a / 2 AS r FROM t ORDER BY id DESC", "id, a / 2.0 AS r FROM t", NUMBER))
        .isEqualTo(new Verdict(true, List.of()));
  }

  @Test
  void anIntegerDivisionIsCaughtAndItsColumnNamed() {
    assertThat(compare("id, a / 2 AS r FROM t", "id, a / 2 AS r FROM t", NUMBER))
        .isEqualTo(
            new Verdict(
                false,
                List.of(
                    "The source and its translation both return 4 rows, but with different values of result.")));
  }

  @Test
  void aLostDuplicateIsCaught() {
    assertThat(compare("id, a FROM t", "DISTINCT id, a FROM t", NUMBER).notes())
        .containsExactly("The source returns 4 rows, and its translation returns 3 rows.");
  }

  @Test
  void valuesInTheWrongRowsAreCaught() {
    assertThat(
            compare("id, a FROM t", "CASE id WHEN 2 THEN 2 ELSE 4 - id END AS id, a FROM t", NUMBER)
                .notes())
        .singleElement()
        .asString()
        .endsWith("combined into different rows.");
  }

  @Test
  void letterCaseTrailingSpacesAndEmptyTextsCount() {
    for (String wrong : List.of("lower(s)", "s || ' '", "nullif(s, '')")) {
      assertThat(compare("id, s FROM t", "id, " + wrong + " AS s FROM t", TEXT).accepted())
          .as(wrong)
          .isFalse();
    }
  }

  @Test
  void aListWithoutAnOrderMustStillHaveTheSameItems() {
    TypedColumn list =
        new TypedColumn(
            "list", ExpressionType.TEXT, new Variation(Variation.Extent.LIST_ORDER, ","));
    Verdict reordered = compare("1 AS id, 'ab,c' AS r", "1 AS id, 'c,ab' AS r", list);
    assertThat(reordered.accepted()).isTrue();
    assertThat(reordered.notes())
        .singleElement()
        .asString()
        .contains("same items, but not in the same order");
    assertThat(compare("1 AS id, 'ab,c' AS r", "1 AS id, 'ac,b' AS r", list).accepted()).isFalse();
  }

  @Test
  void inexactArithmeticMayDifferOnlyInItsLastDigits() {
    TypedColumn sum = new TypedColumn("sum", ExpressionType.DOUBLE, Variation.LAST_DIGITS);
    assertThat(compare("1 AS id, 0.1e0 + 0.2e0 AS r", "1 AS id, 0.3::float8 AS r", sum).accepted())
        .isTrue();
    assertThat(
            compare("1 AS id, 0.1e0 + 0.2e0 AS r", "1 AS id, 0.3000000001::float8 AS r", sum)
                .accepted())
        .isFalse();
    assertThat(
            compare(
                    "1 AS id, 0.1e0 + 0.2e0 AS r",
                    "1 AS id, 0.3::float8 AS r",
                    new TypedColumn("sum", ExpressionType.DOUBLE))
                .accepted())
        .isFalse();
  }

  @Test
  void noRowsAndRandomValuesProveNothing() {
    assertThat(compare("id, a FROM t WHERE id < 0", "id, a FROM t WHERE false", NUMBER).notes())
        .singleElement()
        .asString()
        .contains("not proved");
    TypedColumn random = new TypedColumn("luck", ExpressionType.DOUBLE, Variation.ANY);
    assertThat(compare("id, rand() AS r FROM t", "id, random() AS r FROM t", random).notes())
        .singleElement()
        .asString()
        .contains("luck are not proved");
    assertThat(
            compare("id, rand() AS r FROM t", "id + 1 AS id, random() AS r FROM t", random)
                .accepted())
        .isFalse();
  }

  private static Verdict compare(String sourceSelect, String targetSelect, TypedColumn result) {
    try (SourceSession from = source.session();
        SourceSession to = target.session()) {
      return ResultComparer.compare(
          new ResultCheck("SELECT " + sourceSelect, "SELECT " + targetSelect, List.of(ID, result)),
          from,
          to);
    }
  }

  private static Store<SourceSession> open(Db db) {
    String url = db.database().url();
    return Connector.of(url)
        .openSource(
            new StoreAddress(url, db.database().user(), db.database().password(), Map.of()));
  }
}
