package io.rowferry.connectors.mysql;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import java.util.List;
import java.util.Optional;

/** Reads {@code information_schema.innodb_trx}, which the server cannot always show. */
final class InnoDbTransactions {
  private static final int CANNOT_CONVERT_STRING = 3854;

  private InnoDbTransactions() {}

  /**
   * Returns empty while any transaction on the server runs a statement that contains an emoji.
   * MySQL then fails to fill the table, whichever columns the query asks for.
   */
  static <T> Optional<List<T>> query(
      SqlConnection connection, String query, SqlConnection.RowMapper<T> mapper) {
    try {
      return Optional.of(connection.query(query, mapper));
    } catch (StoreException e) {
      if (SqlDialect.hasCode(e, CANNOT_CONVERT_STRING)) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
