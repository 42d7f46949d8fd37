package io.rowferry.connectors.mysql.log;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlDialect;
import java.net.URL;
import java.net.URLDecoder;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.export.SslMode;

/**
 * Parses a JDBC address into Debezium's settings, which the binlog client uses too. TLS is at least
 * as strict as in the driver.
 */
final class BinlogAddress {
  /** The certificates to trust, as MariaDB's driver takes them: PEM text, or a file's path. */
  static final String SERVER_CERTIFICATE = "driver.serverSslCert";

  private static final Pattern URL =
      Pattern.compile(
          "jdbc:\\w+:(?:\\w+:)?//(?:([^:@/]*)(?::([^@/]*))?@)?(\\[[^]]+]|[\\w.-]+)(?::(\\d+))?[^?]*(?:\\?(.*))?");

  /** Maps each driver's TLS mode to that of Debezium's MySQL connector and of its MariaDB one. */
  private static final Map<String, List<String>> MODES =
      Map.of(
          "disabled",
          List.of("disabled", "disable"),
          "disable",
          List.of("disabled", "disable"),
          "preferred",
          List.of("preferred", "disable"),
          "required",
          List.of("required", "trust"),
          "trust",
          List.of("required", "trust"),
          "verify_ca",
          List.of("verify_ca", "verify-ca"),
          "verify_identity",
          List.of("verify_identity", "verify-full"),
          "verify_full",
          List.of("verify_identity", "verify-full"));

  private static final Map<String, String> STORES =
      Map.of(
          "trustcertificatekeystoreurl",
          "truststore",
          "trustcertificatekeystorepassword",
          "truststore.password",
          "truststore",
          "truststore",
          "truststorepassword",
          "truststore.password",
          "clientcertificatekeystoreurl",
          "keystore",
          "clientcertificatekeystorepassword",
          "keystore.password",
          "keystore",
          "keystore",
          "keystorepassword",
          "keystore.password");

  private BinlogAddress() {}

  static Map<String, String> settings(StoreAddress address, boolean maria) {
    Matcher url = URL.matcher(address.url());
    if (!url.matches()) {
      throw StoreException.permanent(
          "To read a binary log, the URL must begin jdbc:mysql://host:port or jdbc:mariadb://host:port.");
    }
    boolean mariaDbDriver = address.url().startsWith("jdbc:mariadb:");
    // Only MySQL's driver decodes the escapes in a URL.
    UnaryOperator<String> decoder = text -> mariaDbDriver ? text : URLDecoder.decode(text, UTF_8);
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Optional.ofNullable(url.group(1)).ifPresent(user -> options.put("user", decoder.apply(user)));
    Optional.ofNullable(url.group(2))
        .ifPresent(password -> options.put("password", decoder.apply(password)));
    for (String option : requireNonNullElse(url.group(5), "").split("&", -1)) {
      String[] pair = option.split("=", 2);
      options.put(pair[0], pair.length == 2 ? decoder.apply(pair[1]) : "");
    }
    SqlDialect.properties(address, Map.of())
        .forEach((name, value) -> options.put(name.toString(), value.toString()));
    if (mariaDbDriver && mariaDbMode(address) != SslMode.DISABLE) {
      options.put("sslMode", mariaDbMode(address).name());
    }
    Map<String, String> settings =
        new HashMap<>(
            Map.of(
                "database.hostname",
                url.group(3),
                "database.port",
                requireNonNullElse(url.group(4), "3306"),
                "database.user",
                options.getOrDefault("user", System.getProperty("user.name")),
                "database.password",
                options.getOrDefault("password", ""),
                "database.ssl.mode",
                requireNonNull(MODES.getOrDefault(mode(options), MODES.get("verify_identity")))
                    .get(maria ? 1 : 0)));
    STORES.forEach(
        (option, setting) ->
            Optional.ofNullable(options.get(option))
                .ifPresent(
                    value ->
                        settings.put(
                            "database.ssl." + setting,
                            setting.endsWith("password")
                                ? value
                                : value.replaceFirst("^file:", ""))));
    Optional.ofNullable(options.get("allowPublicKeyRetrieval"))
        .ifPresent(value -> settings.put("driver.allowPublicKeyRetrieval", value));
    if (mariaDbDriver && options.containsKey("serverSslCert")) {
      settings.put(SERVER_CERTIFICATE, options.get("serverSslCert"));
    }
    return settings;
  }

  private static String mode(Map<String, String> options) {
    Predicate<String> on = name -> Boolean.parseBoolean(options.get(name));
    String older =
        on.test("verifyServerCertificate")
            ? "verify_ca"
            : on.test("requireSSL") || on.test("useSSL")
                ? "required"
                : options.containsKey("useSSL") ? "disabled" : "preferred";
    return options.getOrDefault("sslMode", older).toLowerCase(Locale.ROOT).replace('-', '_');
  }

  /** MariaDB's driver verifies the server for {@code useSsl}, which MySQL's does not. */
  private static SslMode mariaDbMode(StoreAddress address) {
    try {
      return Configuration.parse(address.url(), SqlDialect.properties(address, Map.of())).sslMode();
    } catch (SQLException e) {
      // The driver's message may quote the URL, and so a password.
      throw StoreException.permanent("MariaDB's driver cannot parse the source's URL.");
    }
  }
}
