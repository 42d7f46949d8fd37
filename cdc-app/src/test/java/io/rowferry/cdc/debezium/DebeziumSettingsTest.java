package io.rowferry.cdc.debezium;

import static org.assertj.core.api.Assertions.assertThat;

import io.debezium.config.Configuration;
import io.debezium.connector.oracle.OracleConnectorConfig;
import io.debezium.connector.sqlserver.SqlServerConnectorConfig;
import io.debezium.relational.TableId;
import io.debezium.relational.Tables;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.oracle.log.OracleLog;
import io.rowferry.connectors.sql.log.ComputedColumns;
import io.rowferry.connectors.sqlserver.log.SqlServerLog;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.source.SourceConnector;
import org.junit.jupiter.api.Test;

/** Debezium understands the settings of the stores that it reads. No server runs. */
class DebeziumSettingsTest {
  private static final TableName TABLE = new TableName("SHOP", "T");

  @Test
  void oracleIsMinedFromTheStartOfTheTransactionsThatAreOpen() {
    Map<String, String> settings =
        OracleLog.settings(
            new StoreAddress("jdbc:oracle:thin:@db/shop", "app", "x", Map.of()), "SHOP");

    assertThat(
            new OracleConnectorConfig(config(settings))
                .getLogMiningTransactionSnapshotBoundaryMode())
        .isEqualTo(OracleConnectorConfig.TransactionSnapshotBoundaryMode.ALL);
  }

  @Test
  void aComputedColumnIsLeftOutOfTheEnvelopes() {
    Tables.ColumnNameFilter filter =
        new SqlServerConnectorConfig(
                config(ComputedColumns.excluding(Map.of(TABLE, List.of("net total")))))
            .getColumnFilter();

    assertThat(filter.matches("shop", "SHOP", "T", "net total")).isFalse();
    assertThat(filter.matches("shop", "SHOP", "T", "net")).isTrue();
    assertThat(filter.matches("shop", "SHOP", "U", "net total")).isTrue();
  }

  @Test
  void debeziumAcceptsSqlServersSettings() {
    Map<String, String> settings =
        EnvelopeDecoder.settings(
            SqlServerLog.settings(
                new StoreAddress(
                    "jdbc:sqlserver://db:1444;databaseName=shop;encrypt=strict;password={a;}}b}",
                    "app",
                    null,
                    Map.of())),
            List.of(TABLE));
    SqlServerConnectorConfig read =
        new SqlServerConnectorConfig(
            Configuration.from(settings)
                .edit()
                .with("database.names", "shop")
                .with("topic.prefix", "p")
                .build());

    assertThat(read.getJdbcConfig().asMap())
        .containsAllEntriesOf(
            Map.of(
                "hostname",
                "db",
                "port",
                "1444",
                "user",
                "app",
                "password",
                "a;}b",
                "encrypt",
                "strict"));
    assertThat(
            read.getTableFilters()
                .dataCollectionFilter()
                .isIncluded(new TableId("shop", "SHOP", "T")))
        .isTrue();
    assertThat(
            read.getTableFilters()
                .dataCollectionFilter()
                .isIncluded(new TableId("shop", "SHOP", "TT")))
        .isFalse();
  }

  /** It is packaged without its optional libraries. */
  @Test
  void oraclesConnectorLoadsAndKnowsEachSetting() throws Exception {
    SourceConnector connector =
        Class.forName("io.debezium.connector.oracle.OracleConnector")
            .asSubclass(SourceConnector.class)
            .getConstructor()
            .newInstance();

    assertThat(connector.taskClass().getConstructor().newInstance().version()).isNotBlank();
    assertThat(connector.config().names())
        .contains(
            "database.url",
            "database.dbname",
            "database.pdb.name",
            "lob.enabled",
            "provide.transaction.metadata");
  }

  private static Configuration config(Map<String, String> settings) {
    return Configuration.from(settings)
        .edit()
        .with("database.names", "shop")
        .with("topic.prefix", "p")
        .build();
  }
}
