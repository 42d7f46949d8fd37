package io.rowferry.connectors.oracle;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.Index;
import io.rowferry.connectors.table.NativeParts;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.servers.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Checks the grammar itself, and the statements for Oracle features that the stand-in cannot run.
 */
class OracleGrammarTest {
  private static final List<Column> COLUMNS =
      Stream.of(
              "NUMBER(5,-2)",
              "FLOAT(126)",
              "VARCHAR2(9 BYTE)",
              "NVARCHAR2(9)",
              "NCHAR(2)",
              "NCLOB",
              "LONG",
              "LONG RAW",
              "ROWID",
              "XMLTYPE",
              "BOOLEAN",
              "TIMESTAMP(6) WITH LOCAL TIME ZONE",
              "INTERVAL DAY(2) TO SECOND(6)",
              "INTERVAL YEAR(2) TO MONTH")
          .map(type -> new OracleTypes(Trait.NO_EMPTY).column(type, type, true))
          .toList();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT 1 FROM t LIMIT 1",
        "SELECT a % 2 FROM t",
        "SELECT 1 FROM t AS x",
        "INSERT INTO t VALUES (1), (2)",
        "ALTER TABLE t ADD COLUMN a int",
        "RELEASE SAVEPOINT s",
        "SELECT `a` FROM t",
        "BEGIN DBMS_FLASHBACK.DISABLE END;",
        "ALTER SESSION SET",
        "ALTER SEQUENCE s RESTART WITH",
        "ALTER SYSTEM KILL '1,2'"
      })
  void theGrammarRefusesOtherEnginesSql(String sql) {
    assertThatThrownBy(() -> OracleGrammar.check(sql)).hasMessageContaining("ORA-00900");
  }

  @Test
  void oraclesOwnTypesIndexesAndKeysAreValidInItsGrammar() {
    Database database = StandInDriver.createDatabase();
    StoreAddress address = new StoreAddress(database.url(), null, null, Map.of());
    TableName name = new TableName(database.name(), "T");
    List<String> statements = new ArrayList<>();
    try (Store<SinkSession> sinks = new StandInConnector().openSink(address);
        SinkSession sink = sinks.session();
        Store<SourceSession> sources = new StandInConnector().openSource(address);
        SourceSession source = sources.session()) {
      DdlGenerator.TableDdl design =
          sink.ddlGenerator()
              .create(
                  new Table(
                      name,
                      Table.Storage.ORDINARY,
                      COLUMNS,
                      List.of(),
                      List.of(
                          new Index("A", List.of(), false, "BITMAP (\"A\")"),
                          new Index("B", List.of(), true, "UNIQUE (UPPER(\"A\"), \"B\" DESC)"),
                          new Index("C", List.of(), false, "(\"A\") REVERSE")),
                      List.of(
                          new ForeignKey(
                              "K",
                              name,
                              List.of("A"),
                              name,
                              List.of("B"),
                              " ON UPDATE CASCADE ON DELETE SET NULL",
                              " DEFERRABLE INITIALLY DEFERRED ENABLE NOVALIDATE")),
                      new NativeParts(
                          null,
                          List.of(new NativeParts.Clause("A", "A", "DEFAULT ON NULL 1 -- one\n")),
                          List.of(),
                          List.of())));
      statements.addAll(design.statements());
      design.deferred().stream().map(SchemaObject::create).forEach(statements::add);
      OracleSplitter splitter = (OracleSplitter) source.splitter();
      for (Column column : COLUMNS) {
        statements.add("SELECT " + OracleReaders.expression(column, "\"V\"") + " FROM t");
        statements.add("INSERT INTO t VALUES (" + OracleBinders.placeholder(column) + ")");
        if (splitter.isOrdered(column)) {
          statements.add("SELECT " + splitter.literalExpression(column) + " FROM t");
        }
      }
    }
    statements.forEach(
        sql -> assertThatCode(() -> OracleGrammar.check(sql)).doesNotThrowAnyException());
  }
}
