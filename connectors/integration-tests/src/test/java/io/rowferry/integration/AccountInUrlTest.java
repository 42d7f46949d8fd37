package io.rowferry.integration;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.servers.Ports;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AccountInUrlTest {
  @ParameterizedTest
  @CsvSource({
    "jdbc:mysql://app:planted/planted@127.0.0.1/shop, Percent-encode",
    "jdbc:mariadb://app:planted?planted@127.0.0.1/shop, Percent-encode",
    "jdbc:postgresql://app:planted@127.0.0.1/shop, cannot have a user name",
    "jdbc:mysql://app:p@127.0.0.1/planted@h/shop, Percent-encode",
    "host=h user=u password=planted, not one of a known store"
  })
  void oneThatTheDriverWouldMisreadIsRefusedAndNotShown(String url, String cure) {
    Db source = SqlEngine.SQLITE.create("CREATE TABLE t(v int)");

    assertThat(Copy.to(source, url, "t").failure()).contains(cure).doesNotContain("planted");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:postgresql://127.0.0.1:5planted/shop", "jdbc:mysql://127.0.0.1:planted/shop",
            "jdbc:mariadb://127.0.0.1:3planted/shop",
        "jdbc:sqlserver://127.0.0.1:1planted;databaseName=shop",
            "mongodb://127.0.0.1:2planted/shop", "kafka://127.0.0.1:9planted"
      })
  void aLetterInThePortIsNamedAsTheCauseAndNotShown(String url) {
    Db source = SqlEngine.SQLITE.create("CREATE TABLE t(v int)");

    assertThat(Copy.to(source, url, "t").failure())
        .contains("The port in the URL must be a number")
        .doesNotContain("planted");
  }

  /** Each driver refuses these as it parses them, and quotes the piece that it stumbled over. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:mysql://%s/shop?password=ab&sslMode=planted",
        "jdbc:mysql://%s/shop?password=ab%%zzplanted",
        "jdbc:mariadb://%s/shop?password=ab&connectTimeout=planted",
        "jdbc:postgresql://%s/shop?password=ab%%planted",
        "jdbc:sqlserver://%s;password=ab;portNumber={planted}",
        "mongodb://%s/shop?appName=ab&readPreference=planted"
      })
  void whatADriverQuotesOfTheSettingsIsNotShown(String url) {
    Db source = SqlEngine.SQLITE.create("CREATE TABLE t(v int)");

    assertThat(Copy.to(source, url.formatted(Ports.HOST + ":" + Ports.free()), "t").failure())
        .contains("Cannot connect to the sink")
        .doesNotContain("planted");
  }
}
