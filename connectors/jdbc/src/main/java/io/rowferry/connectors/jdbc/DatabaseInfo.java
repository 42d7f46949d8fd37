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
 * What the driver reports about its database. It is read once.
 *
 * @param quote the identifier quote, or empty if names cannot be quoted
 * @param maxNameLength the maximum length of a column name, or 0 for no limit
 * @param identity a best guess, from the URL, at a value that identifies the database
 * @param embedded whether the URL names no host
 */
record DatabaseInfo(
    String product,
    String quote,
    boolean upperCase,
    boolean transactions,
    boolean savepoints,
    int maxNameLength,
    String identity,
    boolean embedded,
    JdbcTypes types) {
  private static final Pattern HOST = Pattern.compile("(?://|@)(?:[^/@]*@)?(\\[[^]]+]|[^/:;?]+)");

  static DatabaseInfo of(Connection connection, String url) throws SQLException {
    DatabaseMetaData metadata = connection.getMetaData();
    String product = metadata.getDatabaseProductName();
    String place = url.replaceFirst("(?s)[;?].*|:\\w+=.*", "");
    Matcher host = HOST.matcher(place);
    boolean embedded = !host.find();
    return new DatabaseInfo(
        product,
        requireNonNullElse(metadata.getIdentifierQuoteString(), "").strip(),
        metadata.storesUpperCaseIdentifiers(),
        metadata.supportsTransactions(),
        metadata.supportsSavepoints(),
        metadata.getMaxColumnNameLength(),
        embedded
            ? product + " " + Path.of(place.replaceFirst(".*:", "")).toAbsolutePath().normalize()
            : product
                + " "
                + resolved(host.group(1))
                + place.substring(host.end()).toLowerCase(Locale.ROOT),
        embedded,
        JdbcTypes.of(metadata));
  }

  private static String resolved(String host) {
    try {
      InetAddress address = InetAddress.getByName(host);
      return address.isLoopbackAddress() ? "localhost" : address.getHostAddress();
    } catch (UnknownHostException unresolvable) {
      return host;
    }
  }
}
