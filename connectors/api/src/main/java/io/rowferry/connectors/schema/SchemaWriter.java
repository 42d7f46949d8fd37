package io.rowferry.connectors.schema;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.migration.PlannedObject;
import io.rowferry.connectors.table.ForeignKey;
import io.rowferry.connectors.table.TableName;
import java.util.List;
import java.util.Optional;

/**
 * A capability of a sink session: it writes the DDL for a schema from another engine. It runs no
 * statement. A method that takes an {@code object} adds its statements to that, each in its phase,
 * together with the names that they take and any difference. If the target has no equivalent, it
 * marks the object as manual work.
 */
public interface SchemaWriter extends Capability {
  NameRules names();

  TypeMapper types();

  /** Sentences about how this target differs from other engines in every table. */
  List<String> notes();

  /** The columns that the target can number, among those of one table that the source numbers. */
  List<TargetColumn> numberable(List<TargetColumn> columns);

  /** The default that takes a sequence's next value. Empty if the target has no sequences. */
  Optional<String> nextValue(TableName sequence);

  /** The text after the column's name in CREATE TABLE, without its restriction and its comment. */
  String define(TargetColumn column);

  /** The statements that must follow a CREATE TABLE with this column's definition. */
  List<String> finish(TableName table, TargetColumn column);

  /** Whether a column of this foreign key can also have a check. */
  boolean allowsChecksOn(ForeignKey key);

  String setDefault(TableName table, String column, String value);

  String addCheck(TableName table, String name, String condition);

  /** Makes a generated column an ordinary one, and keeps its values. */
  String dropGeneration(TableName table, TargetColumn column);

  /** Creates the schema unless it exists. */
  void schema(String name, PlannedObject.Builder object);

  void sequence(TableName name, SchemaSequence sequence, PlannedObject.Builder object);

  /** The table has no generated column yet. */
  void table(TargetTable table, PlannedObject.Builder object);

  /** Makes a column of the still empty table a generated one, as it already is in {@code table}. */
  void generation(TargetTable table, TargetColumn column, PlannedObject.Builder object);

  /** See {@link SchemaColumn#onUpdate}. {@code name} is free in the table's schema. */
  void onUpdate(
      TargetTable table,
      TargetColumn column,
      String value,
      String name,
      PlannedObject.Builder object);

  /** See {@link SchemaColumn#onNull}. {@code name} is free in the table's schema. */
  void onNull(
      TargetTable table,
      TargetColumn column,
      String value,
      String name,
      PlannedObject.Builder object);

  /**
   * See {@link SchemaColumn#numbersNull}. It adds nothing if the target's numbered columns already
   * behave so. {@code name} is free in the table's schema.
   */
  void numberNull(
      TargetTable table, TargetColumn column, String name, PlannedObject.Builder object);

  /**
   * Has a column that was a set store its members as the source does, once each and in the order of
   * these labels. It adds nothing if the target cannot. {@code name} is free in the table's schema.
   */
  default void orderSet(
      TargetTable table,
      TargetColumn column,
      List<String> labels,
      String name,
      PlannedObject.Builder object) {}

  /** {@code alone} says that the table gets no other index. */
  void primaryKey(TargetTable table, String name, boolean alone, PlannedObject.Builder object);

  void index(TargetTable table, TargetIndex index, PlannedObject.Builder object);

  void foreignKey(ForeignKey key, SchemaForeignKey.Timing timing, PlannedObject.Builder object);

  /** A foreign key that holds only for the rows that meet the condition, in the target's SQL. */
  default void partialForeignKey(
      TargetTable table,
      ForeignKey key,
      SchemaForeignKey.Timing timing,
      String condition,
      PlannedObject.Builder object) {
    foreignKey(
        key, timing, object.manual("The target cannot apply a foreign key to only some rows."));
  }
}
