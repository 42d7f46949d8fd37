package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a driver says of its database, asked once.
 *
 * @param quote empty where names cannot be quoted
 * @param longestName 0 for no limit
 * @param identity as near as a URL can tell, equal for one database
 * @param embedded whether the URL names no host
 */
record DatabaseInfo(
    String product,
    String quote,
    boolean upperCase,
    boolean transactions,
    boolean savepoints,
    int longestName,
    String identity,
    boolean embedded,
    JdbcTypes types) {
  private static final Pattern HOST = Pattern.compile("(?://|@)(?:[^/@]*@)?(\\[[^]]+]|[^/:;?]+)");

  static DatabaseInfo of(Connection connection, String url) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String product = about.getDatabaseProductName();
    String place = url.replaceFirst("(?s)[;?].*|:\\w+=.*", "");
    Matcher host = HOST.matcher(place);
    boolean embedded = !host.find();
    return new DatabaseInfo(
        product,
        requireNonNullElse(about.getIdentifierQuoteString(), "").strip(),
        about.storesUpperCaseIdentifiers(),
        about.supportsTransactions(),
        about.supportsSavepoints(),
        about.getMaxColumnNameLength(),
        embedded
            ? product + " " + Path.of(place.replaceFirst(".*:", "")).toAbsolutePath().normalize()
            : product
                + " "
                + resolved(host.group(1))
                + place.substring(host.end()).toLowerCase(Locale.ROOT),
        embedded,
        JdbcTypes.of(about));
  }

  private static String resolved(String host) {
    try {
      InetAddress address = InetAddress.getByName(host);
      return address.isLoopbackAddress() ? "localhost" : address.getHostAddress();
    } catch (UnknownHostException onlyTheDriverKnows) {
      return host;
    }
  }
}
