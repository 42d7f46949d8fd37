package io.rowferry.testkit.contract;

import io.rowferry.servers.Database;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.TestDialect;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Restores a recording that is a list of SQL statements. */
public abstract class ReleasedSqlLedgerContract extends ReleasedLedgerContract<Db> {
  private final Db any;

  protected ReleasedSqlLedgerContract(String store, TestDialect dialect) {
    super(store);
    any = dialect.create();
  }

  @Override
  protected String address() {
    return URI.create(any.database().url().substring("jdbc:".length())).getAuthority();
  }

  @Override
  protected Db restore(String name, String recording, UnaryOperator<String> readdress)
      throws IOException {
    Database other = any.database();
    Database database =
        new Database(name, other.url().replaceFirst("\\w+$", name), other.user(), other.password());
    any.run("DROP DATABASE IF EXISTS " + name, "CREATE DATABASE " + name);
    try {
      database.execute(readdress.apply(stored(recording + ".sql")).strip().split(";\n", -1));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    return new Db(any.dialect(), database);
  }

  @Override
  protected List<String> rows(Db place, String table) {
    return place.all(table);
  }

  @Override
  protected List<String> tables(Db place) {
    return place.tables();
  }

  @Override
  protected List<String> indexes(Db place, String table) {
    return place.indexes(table);
  }
}
