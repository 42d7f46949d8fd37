package io.rowferry.connectors.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.expression.Collation.CaseRule;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.TranslatedSql;
import io.rowferry.connectors.expression.TypedColumn;
import io.rowferry.connectors.type.Kind;
import io.rowferry.testkit.ExpressionsOnPostgres;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Translates expressions in the form in which SQL Server's catalog views give them. No SQL Server
 * takes part.
 */
class SqlServerRulesTest {
  private static final ExpressionType NAME =
      ExpressionType.text(new Collation(CaseRule.IGNORED, false, true, false, false));

  private static ExpressionsOnPostgres postgres;

  @BeforeAll
  static void createTable() {
    postgres =
        new ExpressionsOnPostgres(
            SqlServerRules.reader(),
            List.of(
                new TypedColumn("Qty", ExpressionType.INTEGER),
                new TypedColumn("Unit Price", ExpressionType.decimal(2)),
                new TypedColumn("Name", NAME),
                new TypedColumn("Active", ExpressionType.BOOLEAN),
                new TypedColumn("Due", ExpressionType.temporal(Kind.TIMESTAMP, 3))),
            "CREATE TABLE t (id int, qty int, \"unit price\" numeric(9,2), name text, active boolean, due timestamp)",
            "INSERT INTO t VALUES (1, 7, 2.55, 'Ab1  ', true, '2024-01-31 23:00'), (2, -7, -2.55, 'x_', false, '2024-03-01 01:00'), (3, NULL, NULL, NULL, NULL, NULL)");
  }

  @AfterAll
  static void close() {
    postgres.close();
  }

  @Test
  void checksKeepTheirMeaning() {
    assertThat(postgres.rowsWhere("([Qty]>=(0) AND [Unit Price]<(10.5))")).containsExactly("1");
    assertThat(postgres.rowsWhere("([Name]=N'AB1' OR [Name]='z')")).containsExactly("1");
    assertThat(postgres.rowsWhere("(len([Name])=(3))")).containsExactly("1");
    assertThat(postgres.rowsWhere("([Name] like '[a-c][a-c][0-9]%')")).containsExactly("1");
    assertThat(postgres.rowsWhere("([Name] like 'X[_]')")).containsExactly("2");
    assertThat(postgres.rowsWhere("([Active]=(0))")).containsExactly("2");
    assertThat(postgres.rowsWhere("([Qty] IS NOT NULL AND NOT [Qty]>(-1))")).containsExactly("2");
    assertThat(postgres.rowsWhere("([Due]<getdate() AND [Due]>='2024-02-01')"))
        .containsExactly("2");
  }

  @Test
  void computedColumnsKeepTheirValues() {
    assertThat(postgres.generated("([Qty]/(2))", ExpressionType.INTEGER))
        .containsExactly("1|3", "2|-3", "3|<null>");
    assertThat(postgres.generated("(CONVERT([int],[Unit Price]))", ExpressionType.INTEGER))
        .containsExactly("1|2", "2|-2", "3|<null>");
    assertThat(postgres.generated("(isnull([Qty]*[Unit Price],(0.0)))", ExpressionType.decimal(2)))
        .containsExactly("1|17.85", "2|17.85", "3|0.00");
    assertThat(postgres.generated("((N'SO'+CONVERT([nvarchar](23),[Qty]))+rtrim([Name]))", NAME))
        .containsExactly("1|SO7Ab1", "2|SO-7x_", "3|<null>");
    assertThat(
            postgres.generated("(datepart(day,dateadd(month,(1),[Due])))", ExpressionType.INTEGER))
        .containsExactly("1|29", "2|1", "3|<null>");
    assertThat(
            postgres.generated("(datediff(day,'2024-01-30 23:59',[Due]))", ExpressionType.INTEGER))
        .containsExactly("1|1", "2|31", "3|<null>");
  }

  @Test
  void defaultsKeepTheirValues() {
    assertThat(postgres.defaultSql("((1))", ExpressionType.BOOLEAN)).isEqualTo("true");
    assertThat(postgres.defaultSql("(CONVERT([bit],(0)))", ExpressionType.BOOLEAN))
        .isEqualTo("false");
    assertThat(postgres.evaluate(postgres.defaultSql("(N'it''s [x]')", NAME)))
        .isEqualTo("it's [x]");
    assertThat(postgres.evaluate(postgres.defaultSql("(newid())", ExpressionType.of(Kind.UUID))))
        .hasSize(36);
    String utc = postgres.defaultSql("(getutcdate())", ExpressionType.temporal(Kind.TIMESTAMP, 3));
    assertThat(
            postgres.evaluate(
                "(statement_timestamp() AT TIME ZONE 'UTC') - " + utc + " BETWEEN '0' AND '1 ms'"))
        .isEqualTo("true");
  }

  @Test
  void aRefusalNamesTheConstructAndGivesAStartingPoint() {
    assertThat(postgres.check("([Unit Price]/(3)>(1))").refusal()).contains("division of decimals");
    TranslatedSql function = postgres.check("([dbo].[IsValid]([Name],N'a')=(1))");
    assertThat(function.refusal())
        .isEqualTo("Rowferry does not translate the function dbo.isvalid.");
    assertThat(function.sql()).isEqualTo("(\"dbo\".\"isvalid\"(\"name\",'a')=(1))");
  }
}
