package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.sink.Constraints;
import io.rowferry.connectors.sink.SchemaObject;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import java.util.Optional;

/** Indexes, triggers and foreign keys in standard SQL. */
public abstract class SqlConstraints implements Constraints {
  protected final SqlConnection link;
  protected final SqlDialect dialect;

  protected SqlConstraints(SqlConnection link) {
    this.link = link;
    this.dialect = link.dialect();
  }

  protected abstract boolean exists(SchemaObject object);

  @Override
  public Optional<String> orphan(ForeignKey key, TableName rows) {
    String filled =
        key.columns().stream()
            .map(column -> "c." + dialect.quote(column) + " IS NOT NULL AND ")
            .collect(joining());
    return link.sample(
        "SELECT %s FROM %s c WHERE %sNOT EXISTS (SELECT 1 FROM %s p WHERE %s)"
            .formatted(
                dialect.list(key.columns()),
                dialect.qualified(rows),
                filled,
                dialect.qualified(key.parent()),
                dialect.matching("p", key.parentColumns(), "c", key.columns())));
  }

  @Override
  public void drop(SchemaObject object) {
    if (exists(object)) {
      link.execute(object.drop());
    }
  }

  @Override
  public void create(SchemaObject object) {
    if (!exists(object)) {
      link.execute(object.create());
    }
  }
}
