package io.rowferry.connectors.postgres.migration;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.sql.SqlDialect;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.util.HostSpec;

/**
 * The settings with which a libpq program reaches the server of a JDBC connection.
 *
 * @param keywords hold no secret, so they may appear on a command line
 * @param keyPassword decrypts the client's TLS key
 */
record LibpqSettings(
    Map<String, String> keywords, @Nullable String password, @Nullable String keyPassword) {
  /** The driver's properties that libpq also has, with libpq's names for them. */
  private static final Map<String, String> SHARED =
      Map.of(
          "PGDBNAME",
          "dbname",
          "user",
          "user",
          "options",
          "options",
          "sslcert",
          "sslcert",
          "sslkey",
          "sslkey",
          "sslrootcert",
          "sslrootcert",
          "channelBinding",
          "channel_binding",
          "kerberosServerName",
          "krbsrvname");

  /** The host is the one that the driver chose, if the URL has several. */
  static LibpqSettings of(StoreAddress address, HostSpec host) {
    Properties driver =
        requireNonNull(Driver.parseURL(address.url(), SqlDialect.properties(address, Map.of())));
    Map<String, String> keywords = new TreeMap<>();
    SHARED.forEach(
        (property, keyword) ->
            Optional.ofNullable(driver.getProperty(property))
                .ifPresent(value -> keywords.put(keyword, value)));
    keywords.put("host", host.getHost().replaceAll("^\\[|]$", ""));
    keywords.put("port", Integer.toString(host.getPort()));
    keywords.put("application_name", "rowferry");
    keywords.put("connect_timeout", "10");
    keywords.put(
        "gssencmode",
        driver
            .getProperty("gssEncMode", "allow")
            .toLowerCase(Locale.ROOT)
            .replace("allow", "disable"));
    if ("direct".equals(driver.getProperty("sslNegotiation"))) {
      keywords.put("sslnegotiation", "direct");
    }

    String ssl = driver.getProperty("ssl", "false");
    String mode =
        driver
            .getProperty(
                "sslmode", ssl.isEmpty() || Boolean.parseBoolean(ssl) ? "verify-full" : "prefer")
            .toLowerCase(Locale.ROOT);
    String factory = driver.getProperty("sslfactory", "");
    if (mode.startsWith("verify") && factory.endsWith(".NonValidatingFactory")) {
      mode = "require";
    } else if (mode.startsWith("verify")
        && factory.endsWith(".DefaultJavaSSLFactory")
        && !keywords.containsKey("sslrootcert")) {
      // libpq cannot read Java's trust store. It accepts the system's only with a check of the
      // host's name.
      keywords.put("sslrootcert", "system");
      mode = "verify-full";
    }
    keywords.put("sslmode", mode);
    return new LibpqSettings(
        keywords, driver.getProperty("password"), driver.getProperty("sslpassword"));
  }

  /** Every value is quoted, so that none can add a keyword. */
  String connectionString() {
    return keywords.entrySet().stream()
        .map(
            keyword ->
                keyword.getKey()
                    + "='"
                    + keyword.getValue().replace("\\", "\\\\").replace("'", "\\'")
                    + "'")
        .collect(joining(" "));
  }

  @Override
  public String toString() {
    return connectionString();
  }
}
