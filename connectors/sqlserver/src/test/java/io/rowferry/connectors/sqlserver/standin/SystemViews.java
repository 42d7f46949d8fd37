package io.rowferry.connectors.sqlserver.standin;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The catalog views and dynamic management views, with only the columns that Rowferry reads. Each
 * becomes a table of literals.
 */
final class SystemViews {
  private final StandInCatalog contents;
  private final List<List<Object>> rows = new ArrayList<>();

  private SystemViews(StandInCatalog contents) {
    this.contents = contents;
  }

  static String select(String view, TdsSession session) {
    if (view.startsWith("dm_") && !session.owner) {
      throw new TdsError(300, "VIEW SERVER STATE permission was denied on object 'server'.");
    }
    SystemViews views = new SystemViews(session.contents);
    List<String> columns = List.of(views.fill(view, session).split(" "));
    String values =
        (views.rows.isEmpty() ? List.of(Collections.nCopies(columns.size(), null)) : views.rows)
            .stream()
                .map(
                    row ->
                        row.stream()
                            .map(TransactSqlBatch::literal)
                            .collect(joining(", ", "ROW(", ")")))
                .collect(joining(", "));
    return "(SELECT * FROM (VALUES "
        + values
        + ") v("
        + columns.stream().map(TransactSqlBatch::quote).collect(joining(", "))
        + ")"
        + (views.rows.isEmpty() ? " WHERE FALSE)" : ")");
  }

  /** Gives the view's columns. */
  private String fill(String view, TdsSession session) {
    switch (view) {
      case "databases" -> {
        add(contents.name, "2024-01-01", contents.allowsSnapshots, 0, contents.availabilityId);
        return "name create_date snapshot_isolation_state is_read_committed_snapshot_on group_database_id";
      }
      case "objects" -> {
        contents.relations.forEach(
            relation ->
                add(
                    relation.id,
                    relation.name.name(),
                    BuiltinFunctions.schemaId(relation.name.schema()),
                    relation.type,
                    0,
                    0));
        contents.keys.forEach(
            key ->
                add(
                    key.id(),
                    key.name(),
                    BuiltinFunctions.schemaId(key.table().name.schema()),
                    "F",
                    0,
                    key.table().id));
        return "object_id name schema_id type is_ms_shipped parent_object_id";
      }
      case "tables" -> {
        tables().forEach(table -> add(table.id, table.name.name(), 0, 0));
        return "object_id name temporal_type is_memory_optimized";
      }
      case "columns" -> {
        eachField(
            (table, field) -> {
              TdsType type = field.type();
              int id = BuiltinFunctions.TYPES.indexOf(type.name());
              add(
                  table.id,
                  table.columnId(field.name()),
                  field.name(),
                  id,
                  id,
                  type.bytes(),
                  type.size(),
                  type.scale(),
                  type.collation(),
                  field.nullable(),
                  1,
                  field.computed() != null,
                  field.fallback() == null ? 0 : defaultId(table, field),
                  0,
                  0,
                  null,
                  table.masked.contains(field.name()),
                  0);
            });
        return "object_id column_id name user_type_id system_type_id max_length precision scale collation_name is_nullable is_ansi_padded is_computed"
            + " default_object_id generated_always_type is_hidden encryption_type is_masked is_column_set";
      }
      // As if no insert had moved an identity.
      case "identity_columns" -> {
        tables()
            .forEach(
                table ->
                    table
                        .identity()
                        .ifPresent(
                            field ->
                                add(
                                    table.id,
                                    table.columnId(field.name()),
                                    field.name(),
                                    field.seed(),
                                    field.step(),
                                    table.reseeded)));
        return "object_id column_id name seed_value increment_value last_value";
      }
      case "computed_columns" -> {
        eachField(
            (table, field) -> add(table.id, table.columnId(field.name()), field.computed(), 1));
        rows.removeIf(row -> row.get(2) == null);
        return "object_id column_id definition is_persisted";
      }
      case "default_constraints" -> {
        eachField((table, field) -> add(defaultId(table, field), field.fallback()));
        rows.removeIf(row -> row.get(1) == null);
        return "object_id definition";
      }
      case "check_constraints" -> {
        tables()
            .forEach(
                table ->
                    table.checks.forEach(
                        check -> add(table.id, check.name(), check.definition(), 0, 0)));
        return "parent_object_id name definition is_not_trusted is_disabled";
      }
      case "triggers" -> {
        tables()
            .forEach(
                table ->
                    table.triggers.forEach(
                        trigger ->
                            add(
                                table.id,
                                trigger.name(),
                                table.disabled.contains(trigger.name()),
                                0)));
        return "parent_id name is_disabled object_id";
      }
      case "indexes" -> {
        tables()
            .filter(SystemViews::isHeap)
            .forEach(table -> add(table.id, 0, null, "HEAP", 0, 0, 0, 0, null, 0, 0));
        eachIndex(
            (table, index) ->
                add(
                    table.id,
                    indexId(table, index),
                    index.name(),
                    index.clustered() ? "CLUSTERED" : "NONCLUSTERED",
                    index.unique(),
                    index.primary(),
                    table.disabled.contains(index.name()),
                    index.filter() != null,
                    index.filter(),
                    0,
                    index.options().contains("IGNORE_DUP_KEY = ON")));
        return "object_id index_id name type_desc is_unique is_primary_key is_disabled has_filter filter_definition is_hypothetical ignore_dup_key";
      }
      case "index_columns" -> {
        eachIndex(
            (table, index) ->
                Stream.concat(index.columns().stream(), index.included().stream())
                    .forEach(
                        column ->
                            add(
                                table.id,
                                indexId(table, index),
                                rows.size(),
                                table.columnId(column),
                                index.columns().indexOf(column) + 1,
                                index.descending().contains(column),
                                index.included().contains(column))));
        return "object_id index_id index_column_id column_id key_ordinal is_descending_key is_included_column";
      }
      // When there are no statistics, the connector counts the rows.
      case "partitions" -> {
        add(0, 0, 1, 0, 0, "NONE");
        eachIndex(
            (table, index) ->
                add(
                    table.id,
                    indexId(table, index),
                    1,
                    0,
                    table.unfilteredRows,
                    index.options().contains("PAGE") ? "PAGE" : "NONE"));
        return "object_id index_id partition_number partition_id rows data_compression_desc";
      }
      case "security_policies" -> {
        tables().filter(table -> table.unfilteredRows > 0).forEach(table -> add(-table.id, 1));
        return "object_id is_enabled";
      }
      case "security_predicates" -> {
        tables()
            .filter(table -> table.unfilteredRows > 0 && session.owner)
            .forEach(table -> add(-table.id, table.id, 0));
        return "object_id target_object_id predicate_type";
      }
      case "allocation_units" -> {
        add(0, 0);
        return "container_id used_pages";
      }
      case "foreign_keys" -> {
        contents.keys.forEach(
            key ->
                add(
                    key.id(),
                    key.name(),
                    key.table().id,
                    key.parent().id,
                    "NO_ACTION",
                    key.onDelete(),
                    0,
                    !key.trusted(),
                    0));
        return "object_id name parent_object_id referenced_object_id update_referential_action_desc delete_referential_action_desc is_not_for_replication is_not_trusted is_disabled";
      }
      case "foreign_key_columns" -> {
        contents.keys.forEach(
            key ->
                IntStream.range(0, key.columns().size())
                    .forEach(
                        i ->
                            add(
                                key.id(),
                                i + 1,
                                key.table().columnId(key.columns().get(i)),
                                key.parent().columnId(key.parentColumns().get(i)))));
        return "constraint_object_id constraint_column_id parent_column_id referenced_column_id";
      }
      case "sequences" -> {
        contents.relations.stream()
            .filter(relation -> relation.type.equals("SO"))
            .forEach(
                sequence ->
                    add(
                        sequence.id,
                        session.number(
                            "SELECT BASE_VALUE FROM INFORMATION_SCHEMA.SEQUENCES WHERE SEQUENCE_NAME = "
                                + TransactSqlBatch.literal(sequence.name.name())),
                        1,
                        1,
                        1,
                        Long.MAX_VALUE,
                        0));
        return "object_id current_value increment start_value minimum_value maximum_value is_cycling";
      }
      case "extended_properties" -> {
        return "class major_id minor_id name value";
      }
      case "fulltext_indexes" -> {
        return "object_id";
      }
      // For sys.dm_db_stats_properties, which is a function.
      case "analysed" -> {
        tables().forEach(table -> add(table.name.name(), table.analysedRows));
        return "name rows";
      }
      case "synonyms" -> {
        return "object_id base_object_name";
      }
      case "dm_tran_locks" -> {
        contents
            .locks
            .all()
            .forEach(
                lock ->
                    add(
                        lock.session(),
                        "APPLICATION",
                        1,
                        "0:["
                            + lock.resource().substring(0, Math.min(32, lock.resource().length()))
                            + "]:(0)",
                        0));
        contents.sessions.forEach(
            other -> other.locked.forEach(table -> add(other.id, "OBJECT", 1, "", table.id)));
        return "request_session_id resource_type resource_database_id resource_description resource_associated_entity_id";
      }
      case "dm_exec_sessions" -> {
        contents.sessions.forEach(
            other -> add(other.id, other.busy ? "running" : "sleeping", other.lastEnd.toString()));
        return "session_id status last_request_end_time";
      }
      default -> throw new TdsError(208, "Invalid object name 'sys." + view + "'.");
    }
  }

  private void add(Object... cells) {
    rows.add(Arrays.asList(cells));
  }

  private Stream<StandInCatalog.Relation> tables() {
    return contents.relations.stream().filter(relation -> relation.type.equals("U"));
  }

  private void eachField(BiConsumer<StandInCatalog.Relation, StandInCatalog.Field> work) {
    contents.relations.forEach(table -> table.fields.forEach(field -> work.accept(table, field)));
  }

  private void eachIndex(BiConsumer<StandInCatalog.Relation, StandInCatalog.Idx> work) {
    tables().forEach(table -> table.indexes.forEach(index -> work.accept(table, index)));
  }

  private static boolean isHeap(StandInCatalog.Relation table) {
    return table.indexes.stream().noneMatch(StandInCatalog.Idx::clustered);
  }

  private static int indexId(StandInCatalog.Relation table, StandInCatalog.Idx index) {
    return index.clustered() ? 1 : table.indexes.indexOf(index) + 2;
  }

  private static int defaultId(StandInCatalog.Relation table, StandInCatalog.Field field) {
    return -(1000 * table.id + table.columnId(field.name()));
  }
}
