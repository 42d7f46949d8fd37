package io.rowferry.connectors.migration;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A capability of a sink session: it can be the target of a migration. */
public interface SchemaEditor extends Capability {
  /** Finds the objects that already have any of the names. It reads the catalog in bulk. */
  List<ExistingObject> existing(Collection<TargetName> names);

  /**
   * Runs statements with triggers and foreign keys enforced. They may change the session's
   * settings, which are restored afterwards. After a failure the session can only be closed.
   *
   * @param again whether an earlier attempt may have committed some of them. A statement then does
   *     not fail just because its work is already done.
   */
  void execute(List<String> statements, boolean again);

  /** Whether a statement failed only because its work is done, as when its object exists. */
  boolean isAlreadyDone(StoreException failure);

  /**
   * Creates an empty table whose rows survive a crash of the server. May commit.
   *
   * @param like the table whose default collation it gets
   * @param columns what follows each column's name in its definition
   */
  void createStaging(TableName staging, TableName like, Map<String, String> columns);

  /** Replaces each NULL of these columns with a zero date, in an engine that has such dates. */
  default void setZeroDates(TableName table, List<String> columns) {}

  /** Finds the other objects that dropping the named ones would remove or break. */
  List<Dependent> dependents(Set<TargetName> names);

  /** Whether a rollback undoes DDL. */
  boolean isTransactional();

  /** Whether several sessions can build indexes of one table at the same time. */
  boolean sharesTables();

  /**
   * An object of the target.
   *
   * @param name as it was asked for
   * @param drop statements that remove it, if it still exists. They may remove its {@link
   *     #dependents} too.
   */
  record ExistingObject(TargetName name, String kind, List<String> drop) {}

  /**
   * An object that needs another.
   *
   * @param partName its own name if it is a part of that object, as an index is of its table
   */
  record Dependent(String description, @Nullable String partName) {}
}
