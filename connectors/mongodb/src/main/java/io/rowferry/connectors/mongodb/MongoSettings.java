package io.rowferry.connectors.mongodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.mongodb.ConnectionString;
import com.mongodb.MongoException;
import com.mongodb.WriteConcern;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The settings from a MongoDB URL and its parameters.
 *
 * @param sample the number of documents from which fields are inferred, or 0 for all
 * @param timestampsAsText null to let the column's type or the existing collection decide
 */
record MongoSettings(
    ConnectionString url, String database, int sample, @Nullable Boolean timestampsAsText) {
  private static final String DEFAULT_SAMPLE_SIZE = "10000";
  private static final String URL_HELP =
      "The URL must be mongodb://[user:password@]host[:port][,...]/database[?options]";

  static MongoSettings of(StoreAddress address) {
    Map<String, String> rest = new HashMap<>(address.parameters());
    String sample = requireNonNullElse(rest.remove("sample"), DEFAULT_SAMPLE_SIZE).strip();
    String timestamps = rest.remove("timestamps");
    if (!sample.matches("all|[1-9]\\d{0,8}")) {
      throw StoreException.permanent(
          "The parameter sample must be a number of documents or 'all', not '" + sample + "'.");
    }
    if (timestamps != null && !timestamps.matches("date|text")) {
      throw StoreException.permanent(
          "The parameter timestamps must be 'date' or 'text', not '" + timestamps + "'.");
    }
    ConnectionString url = parse(address, rest);
    String database = url.getDatabase();
    if (database == null || url.getCollection() != null) {
      throw StoreException.permanent(
          URL_HELP + ". It must name a database, and must not name a collection.");
    }
    return new MongoSettings(
        url,
        database,
        sample.equals("all") ? 0 : Integer.parseInt(sample),
        timestamps == null ? null : timestamps.equals("text"));
  }

  /**
   * By default, an acknowledged write survives a crash and a failover. The URL may ask for less.
   */
  WriteConcern writeConcern() {
    WriteConcern chosen = requireNonNullElse(url.getWriteConcern(), WriteConcern.MAJORITY);
    if (!chosen.isAcknowledged()) {
      throw StoreException.permanent(
          "With w=0, MongoDB does not confirm that rows have arrived. Use w=1 or w=majority.");
    }
    return chosen.getJournal() == null ? chosen.withJournal(true) : chosen;
  }

  @Override
  public String toString() {
    return "MongoSettings";
  }

  private static ConnectionString parse(StoreAddress address, Map<String, String> options) {
    boolean hasAccount = address.url().matches("(?s)[^?]*@.*");
    StringBuilder url = new StringBuilder(address.url());
    String user = requireNonNullElse(address.user(), "");
    if (!user.isEmpty() && !hasAccount && url.indexOf("://") > 0) {
      String password = requireNonNullElse(address.password(), "");
      url.insert(
          url.indexOf("://") + 3,
          encode(user) + (password.isEmpty() ? "" : ":" + encode(password)) + "@");
    }
    options.forEach(
        (name, value) ->
            url.append(url.indexOf("?") < 0 ? '?' : '&')
                .append(name)
                .append('=')
                .append(encode(value)));
    try {
      return new ConnectionString(url.toString());
    } catch (IllegalArgumentException | UnsupportedOperationException | MongoException e) {
      // Hide the driver's message, which may quote part of a password that it mistook for a host.
      throw StoreException.permanent(
          address.url().contains("@")
              ? URL_HELP
                  + ". Check the options, and percent-encode any of : / ? @ % in the user and the password."
              : URL_HELP + ". " + e.getMessage());
    }
  }

  private static String encode(String text) {
    // In a password, the driver does not decode a plus sign as a space.
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
