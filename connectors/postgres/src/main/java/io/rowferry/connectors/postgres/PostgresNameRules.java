package io.rowferry.connectors.postgres;

import io.rowferry.connectors.schema.NameRules;
import io.rowferry.connectors.sql.SqlConnection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class PostgresNameRules implements NameRules {
  static final int MAX_BYTES = 63;

  private final SqlConnection connection;
  private @Nullable Set<String> reserved;

  PostgresNameRules(SqlConnection connection) {
    this.connection = connection;
  }

  /** The server folds only the letters A to Z. */
  @Override
  public String fold(String name) {
    StringBuilder folded = new StringBuilder();
    name.chars()
        .forEach(
            unit ->
                folded.append(
                    (char) (unit >= 'A' && unit <= 'Z' ? Character.toLowerCase(unit) : unit)));
    return folded.toString();
  }

  @Override
  public String legal(String name) {
    return NameRules.shortened(name, MAX_BYTES);
  }

  @Override
  public String comparable(String name) {
    return name;
  }

  @Override
  public boolean isReserved(String name) {
    if (reserved == null) {
      reserved =
          Set.copyOf(
              connection.texts("SELECT word FROM pg_get_keywords() WHERE catcode IN ('R', 'T')"));
    }
    return reserved.contains(name);
  }

  @Override
  public Set<String> systemColumns() {
    return Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");
  }

  @Override
  public boolean hasSchemas() {
    return true;
  }
}
