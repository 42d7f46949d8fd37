package io.rowferry.activities.released;

import io.rowferry.activities.testing.Db;
import io.rowferry.servers.Database;
import java.io.IOException;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;
import java.util.function.UnaryOperator;

/** Restores a recording that is a list of SQL statements. */
abstract class ReleasedSqlLedgerContract extends ReleasedLedgerContract<Db> {
  private final Db any;

  ReleasedSqlLedgerContract(String store, Db.Flavor flavor) {
    super(store);
    any = flavor.create();
  }

  @Override
  String address() {
    return URI.create(any.database().url().substring("jdbc:".length())).getAuthority();
  }

  @Override
  Db restore(String name, String recording, UnaryOperator<String> readdress) throws IOException {
    Database other = any.database();
    Database database =
        new Database(name, other.url().replaceFirst("\\w+$", name), other.user(), other.password());
    any.run("DROP DATABASE IF EXISTS " + name, "CREATE DATABASE " + name);
    try {
      database.execute(readdress.apply(stored(recording + ".sql")).strip().split(";\n", -1));
    } catch (SQLException e) {
      throw new IOException(e);
    }
    return new Db(any.flavor(), database);
  }

  @Override
  List<String> rows(Db place, String table) {
    return place.all(table);
  }

  @Override
  List<String> tables(Db place) {
    return place.tables();
  }

  @Override
  List<String> indexes(Db place, String table) {
    return place.indexes(table);
  }
}
