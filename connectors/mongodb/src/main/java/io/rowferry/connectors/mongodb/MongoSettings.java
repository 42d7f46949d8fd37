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
 * An end's URL and parameters.
 *
 * @param sample how many documents tell a collection's fields; 0 for all
 * @param timestampsAsText null where the column's type or the collection decides
 */
record MongoSettings(
    ConnectionString url, String database, int sample, @Nullable Boolean timestampsAsText) {
  private static final String USUAL_SAMPLE = "10000";
  private static final String FORM =
      "The URL must be mongodb://[user:password@]host[:port][,...]/database[?options]";

  static MongoSettings of(StoreAddress address) {
    Map<String, String> rest = new HashMap<>(address.parameters());
    String sample = requireNonNullElse(rest.remove("sample"), USUAL_SAMPLE).strip();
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
      throw StoreException.permanent(FORM + ", with the database's name and no collection's.");
    }
    return new MongoSettings(
        url,
        database,
        sample.equals("all") ? 0 : Integer.parseInt(sample),
        timestamps == null ? null : timestamps.equals("text"));
  }

  /** Unless the URL asks for less, a write that is acknowledged survives a crash and a failover. */
  WriteConcern writeConcern() {
    WriteConcern chosen = requireNonNullElse(url.getWriteConcern(), WriteConcern.MAJORITY);
    if (!chosen.isAcknowledged()) {
      throw StoreException.permanent(
          "With w=0 no row would be known to have arrived; use 1 or majority.");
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
      // The driver may quote a piece of a password that it took for a host.
      throw StoreException.permanent(
          address.url().contains("@")
              ? FORM
                  + ", with valid options, and with any of : / ? @ % in the user and the password percent-encoded."
              : FORM + ". " + e.getMessage());
    }
  }

  private static String encode(String text) {
    // In a password, the driver takes a plus sign for itself.
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
