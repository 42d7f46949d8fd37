package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.schema.NameRules;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

final class MySqlNameRules implements NameRules {
  private static final int MAX_LENGTH = 64;
  private static final int SYNTAX_ERROR = 1064;

  private final SqlConnection connection;
  private final Map<String, Boolean> reserved = new HashMap<>();
  private @Nullable Boolean storesLowerCase;
  private @Nullable Set<String> keywords;

  MySqlNameRules(SqlConnection connection) {
    this.connection = connection;
  }

  /**
   * The server keeps a name as it is written, unless it is set to store table names in lower case.
   */
  @Override
  public String fold(String name) {
    if (storesLowerCase == null) {
      storesLowerCase = connection.number("SELECT @@lower_case_table_names") == 1;
    }
    return storesLowerCase ? comparable(name) : name;
  }

  @Override
  public String legal(String name) {
    String allowed = name.replaceAll("[^\\x{1}-\\x{FFFF}]| \\z", "_");
    return allowed.length() <= MAX_LENGTH ? allowed : NameRules.shortened(allowed, MAX_LENGTH);
  }

  @Override
  public String comparable(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** MariaDB lists its keywords without saying which are reserved, so the parser is asked. */
  @Override
  public boolean isReserved(String name) {
    if (keywords == null) {
      boolean listed =
          connection
              .text(
                  "SELECT 1 FROM information_schema.tables WHERE table_schema = 'information_schema' AND table_name = 'KEYWORDS'")
              .isPresent();
      keywords =
          listed
              ? Set.copyOf(connection.texts("SELECT lower(word) FROM information_schema.keywords"))
              : Set.of();
    }
    return name.matches("\\w+")
        && keywords.contains(comparable(name))
        && reserved.computeIfAbsent(comparable(name), this::isRefusedAsAlias);
  }

  @Override
  public Set<String> systemColumns() {
    return Set.of("db_row_id", "db_trx_id", "db_roll_ptr", "fts_doc_id");
  }

  @Override
  public boolean hasSchemas() {
    return false;
  }

  private boolean isRefusedAsAlias(String keyword) {
    try {
      connection.texts("SELECT 1 AS " + keyword);
      return false;
    } catch (StoreException e) {
      if (!SqlDialect.hasCode(e, SYNTAX_ERROR)) {
        throw e;
      }
      return true;
    }
  }
}
