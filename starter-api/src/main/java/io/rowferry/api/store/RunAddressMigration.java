package io.rowferry.api.store;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.secret.StoreUrl;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.flywaydb.core.api.MigrationVersion;
import org.flywaydb.core.api.migration.Context;
import org.flywaydb.core.api.migration.JavaMigration;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/**
 * Release 0.1 wrote whole URLs into the titles and causes of runs, masking only the passwords that
 * it recognised. This reduces each URL to what {@link StoreUrl} shows.
 */
final class RunAddressMigration implements JavaMigration {
  private static final Pattern TITLE =
      Pattern.compile("(?s)([^=@/;:]*+: )?(.*?)( \\([a-z-]++\\))?");
  private static final Pattern CONNECTION = Pattern.compile("\\w[\\w.@-]{0,63}");
  private static final Pattern CANNOT_CONNECT = Pattern.compile("Cannot connect to the \\w+ ");

  @Override
  public MigrationVersion getVersion() {
    return MigrationVersion.fromVersion("3");
  }

  @Override
  public String getDescription() {
    return "addresses of runs";
  }

  @Override
  public @Nullable Integer getChecksum() {
    return null;
  }

  @Override
  public boolean canExecuteInTransaction() {
    return true;
  }

  @Override
  public void migrate(Context context) {
    JdbcTemplate jdbc =
        new JdbcTemplate(new SingleConnectionDataSource(context.getConnection(), true));
    jdbc.setFetchSize(500);
    List<Object[]> changes = new ArrayList<>();
    jdbc.query(
        "SELECT execution, summary FROM runs WHERE summary <> ''",
        row -> {
          ObjectNode stored = (ObjectNode) JsonDocuments.tree(row.getString("summary"));
          ObjectNode summary = stored.deepCopy();
          summary.put("title", title(stored.path("title").asText()));
          for (String field : List.of("cause", "retrying")) {
            if (stored.hasNonNull(field)) {
              summary.put(field, cause(stored.path(field).asText()));
            }
          }
          if (!summary.equals(stored)) {
            changes.add(
                new Object[] {
                  summary.path("title").asText(), summary.toString(), row.getString("execution")
                });
          }
        });
    jdbc.batchUpdate("UPDATE runs SET title = ?, summary = ? WHERE execution = ?", changes);
  }

  /** A title is "TABLES: SOURCE to SINK (MODE)", unless it was cut for its length. */
  static String title(String title) {
    Matcher parts = TITLE.matcher(title);
    if (title.isEmpty() || !parts.matches()) {
      return title;
    }
    String[] ends = parts.group(2).split(" to ", -1);
    return title.substring(0, parts.start(2))
        + (ends.length == 2 ? place(ends[0]) + " to " + place(ends[1]) : StoreUrl.MASK)
        + title.substring(parts.end(2));
  }

  /** A driver that could not parse an address may have quoted any piece of it. */
  static String cause(String cause) {
    Matcher start = CANNOT_CONNECT.matcher(cause);
    if (!start.find()) {
      return cause;
    }
    String[] addressAndReason = cause.substring(start.end()).split(": ", 2);
    String place = place(addressAndReason[0]);
    return place.equals(addressAndReason[0]) && !cause.contains(StoreUrl.MASK)
        ? cause
        : cause.substring(0, start.end())
            + place
            + ". The reason was removed, since it may have shown a password.";
  }

  private static String place(String address) {
    return CONNECTION.matcher(address).matches() ? address : StoreUrl.ofPlace(address).place();
  }
}
