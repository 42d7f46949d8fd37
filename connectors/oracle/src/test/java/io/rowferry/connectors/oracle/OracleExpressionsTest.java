package io.rowferry.connectors.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.type.Kind;
import io.rowferry.testkit.ExpressionsOnPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Translates expressions in the form in which Oracle's dictionary gives them. No Oracle server
 * takes part.
 */
class OracleExpressionsTest {
  private static final ExpressionType NUMBER = ExpressionType.decimal(ExpressionType.ANY_SCALE);
  private static final ExpressionType DATE = ExpressionType.temporal(Kind.TIMESTAMP, 0);

  private static ExpressionsOnPostgres postgres;

  @BeforeAll
  static void createTable() {
    postgres =
        new ExpressionsOnPostgres(
            OracleRules.reader(),
            List.of(
                new TypedColumn("SALARY", NUMBER),
                new TypedColumn("GRADE", ExpressionType.INTEGER),
                new TypedColumn("NAME", ExpressionType.TEXT),
                new TypedColumn("HIRED", DATE)),
            "CREATE TABLE t (id int, salary numeric, grade int, name text, hired timestamp)",
            "INSERT INTO t VALUES (1, 10.5, 7, 'Ab', '2024-01-31 23:00'), (2, -1, 0, ' ', '1999-03-01'), (3, NULL, NULL, NULL, NULL)");
  }

  @AfterAll
  static void close() {
    postgres.close();
  }

  @Test
  void checksKeepTheirMeaning() {
    assertThat(postgres.rowsWhere("salary > 0")).containsExactly("1");
    assertThat(postgres.rowsWhere("\"NAME\" IS NOT NULL")).containsExactly("1", "2");
    assertThat(postgres.rowsWhere("TRIM(name) IS NULL")).containsExactly("2", "3");
    assertThat(postgres.rowsWhere("name <> ''")).isEmpty();
    assertThat(postgres.rowsWhere("name IN ('Ab', 'C') and grade ^= 0")).containsExactly("1");
    assertThat(postgres.rowsWhere("REGEXP_LIKE(name, '^[A-Z][a-z]+$')")).containsExactly("1");
    assertThat(postgres.rowsWhere("hired = TRUNC(hired)")).containsExactly("2");
    assertThat(postgres.rowsWhere("hired + 1 > TO_DATE('2024-02-01', 'YYYY-MM-DD')"))
        .containsExactly("1");
    assertThat(postgres.rowsWhere("hired < DATE '2000-01-01'")).containsExactly("2");
  }

  @Test
  void virtualColumnsKeepTheirValues() {
    assertThat(postgres.generated("ROUND(\"GRADE\"/2,1)", NUMBER))
        .containsExactly("1|3.5", "2|0.0", "3|<null>");
    assertThat(postgres.generated("MOD(9,\"GRADE\")", ExpressionType.INTEGER))
        .containsExactly("1|2", "2|9", "3|<null>");
    assertThat(postgres.generated("\"NAME\"||\"GRADE\"", ExpressionType.TEXT))
        .containsExactly("1|Ab7", "2| 0", "3|<null>");
    assertThat(postgres.generated("NVL(UPPER(SUBSTR(\"NAME\",2)),'none')", ExpressionType.TEXT))
        .containsExactly("1|B", "2|none", "3|none");
  }

  @Test
  void defaultsKeepTheirValues() {
    assertThat(postgres.defaultSql("0 ", NUMBER)).isEqualTo("0");
    assertThat(postgres.defaultSql("'' \n", ExpressionType.TEXT)).isEqualTo("NULL");
    assertThat(
            postgres.evaluate(
                postgres.defaultSql("SYSDATE ", DATE)
                    + " = date_trunc('second', statement_timestamp()::timestamp)"))
        .isEqualTo("true");
  }

  @Test
  void whatDependsOnTheSessionsFormatsIsRefused() {
    assertThat(postgres.check("hired > '01-JAN-20'").refusal()).contains("'01-JAN-20' as a date");
    assertThat(postgres.check("name = 'x' || salary").refusal())
        .contains("conversion of a decimal to a text");
  }
}
