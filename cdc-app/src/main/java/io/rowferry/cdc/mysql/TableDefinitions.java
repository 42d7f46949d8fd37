package io.rowferry.cdc.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.debezium.relational.Column;
import io.debezium.relational.RelationalDatabaseSchema;
import io.debezium.relational.Table;
import io.debezium.relational.TableId;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogEntry;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.change.TableLayout;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The captured tables as Debezium has followed them through the log's DDL. */
final class TableDefinitions {
  private static final Pattern MOVES_ROWS =
      Pattern.compile(
          "(?is).* ((TRUNCATE|DROP|EXCHANGE|CONVERT) PARTITION|(IMPORT|DISCARD) .*TABLESPACE|CONVERT TO).*|RENAME .*|CREATE OR REPLACE .*|ALTER (ONLINE )?IGNORE .*");

  private final RelationalDatabaseSchema schema;
  private final Map<TableName, Optional<Table>> tables = new LinkedHashMap<>();
  private final Map<TableName, TableLayout> shapes = new HashMap<>();

  TableDefinitions(RelationalDatabaseSchema schema, List<TableName> captured) {
    this.schema = schema;
    captured.forEach(this::refresh);
  }

  /** Empty for a table that is not captured. */
  Optional<TableLayout> shape(TableName table) {
    return Optional.ofNullable(shapes.get(table));
  }

  /** Empty for a table that is not captured. Another object after each change. */
  Optional<Table> table(TableName name) {
    return tables.getOrDefault(name, Optional.empty());
  }

  List<TableName> mentionedBy(List<String> tokens, String database) {
    return tables.keySet().stream()
        .filter(
            table ->
                IntStream.range(0, tokens.size())
                    .anyMatch(
                        at ->
                            tokens.get(at).equalsIgnoreCase(table.name())
                                && !Statements.begins(tokens.subList(at + 1, tokens.size()), ".")
                                && table
                                    .schema()
                                    .equalsIgnoreCase(
                                        at >= 2 && tokens.get(at - 1).equals(".")
                                            ? tokens.get(at - 2)
                                            : database)))
        .toList();
  }

  /** The captured table that an ALTER TABLE or a CREATE TABLE defines, if any. */
  List<TableName> subjectOf(List<String> tokens, String database) {
    return mentionedBy(
        Statements.begins(tokens, "CREATE")
                && tokens.stream().limit(4).anyMatch("TABLE"::equalsIgnoreCase)
            ? tokens.stream().takeWhile(token -> !token.equals("(")).toList()
            : AlterTable.parse(tokens).name(),
        database);
  }

  /** What a statement that Debezium has just parsed did to the captured tables. */
  List<LogEntry.Change> changesOf(String sql, List<String> tokens, String database) {
    if (Stream.of("TRUNCATE", "ALTER", "CREATE", "DROP", "RENAME")
        .noneMatch(verb -> Statements.begins(tokens, verb))) {
      return List.of();
    }
    List<TableName> mentioned = mentionedBy(tokens, database);
    if (Statements.begins(tokens, "TRUNCATE")) {
      return truncated(tokens, database);
    }
    boolean movesRows =
        MOVES_ROWS.matcher(String.join(" ", tokens)).matches() && Statements.has(tokens, "TABLE");
    AlterTable alter = AlterTable.parse(tokens);
    List<LogEntry.Change> changes = new ArrayList<>();
    for (TableName name : List.copyOf(tables.keySet())) {
      Optional<Table> before = requireNonNull(tables.get(name));
      Optional<Table> after = refresh(name);
      if (after.isEmpty() && before.isPresent()) {
        changes.add(LogEntry.Altered.dropped(name, sql));
      } else if (after.isPresent() && (mentioned.contains(name) || !after.equals(before))) {
        boolean altered = mentionedBy(alter.name(), database).contains(name);
        if (altered && before.filter(alter::takesNameInUse).isPresent()) {
          throw StoreException.permanent(
              "One statement gave a column of "
                  + name
                  + " the name of another, which Debezium cannot follow. Make the same change in the replica, and start over with POST /api/cdc/streams/{name}/reload.");
        }
        Map<String, String> renamed =
            before
                .filter(old -> altered)
                .map(old -> alter.renamed(old, after.get()))
                .orElse(Map.of());
        boolean rewrites =
            (movesRows && mentioned.contains(name))
                || (altered && alter.replacesValues(after.get()))
                || before.filter(old -> keepsValues(old, after.get(), renamed)).isEmpty();
        changes.add(new LogEntry.Altered(withLabels(name, after.get()), sql, rewrites, renamed));
      }
    }
    return changes;
  }

  /** With these, the replica can tell whether the catalog has later labels than the log. */
  private static TableLayout withLabels(TableName name, Table table) {
    return new TableLayout(
        name,
        table.retrieveColumnNames(),
        table.columns().stream().map(BinlogEnumLabels::digest).toList());
  }

  /** Debezium knows whether the server tells names apart by their letter case. */
  private List<LogEntry.Change> truncated(List<String> tokens, String database) {
    List<String> name =
        tokens.subList(Statements.begins(tokens, "TRUNCATE", "TABLE") ? 2 : 1, tokens.size());
    Optional<Table> meant =
        Optional.ofNullable(
            schema.tableFor(
                name.size() >= 3 && name.get(1).equals(".")
                    ? new TableId(name.get(0), null, name.get(2))
                    : new TableId(database, null, name.get(0))));
    return tables.entrySet().stream()
        .filter(
            table ->
                meant.isPresent() && table.getValue().map(Table::id).equals(meant.map(Table::id)))
        .<LogEntry.Change>map(table -> new LogEntry.Truncate(table.getKey()))
        .toList();
  }

  private Optional<Table> refresh(TableName name) {
    Optional<Table> table =
        Optional.ofNullable(schema.tableFor(new TableId(name.schema(), null, name.name())));
    tables.put(name, table);
    shapes.remove(name);
    table.ifPresent(
        found -> shapes.put(name, new TableLayout(name, found.retrieveColumnNames(), List.of())));
    return table;
  }

  /** Whether each column that stays can only have kept its values, and each new one has none. */
  private static boolean keepsValues(Table before, Table after, Map<String, String> renamed) {
    return after.columns().stream()
            .filter(column -> !renamed.containsValue(column.name()))
            .filter(
                column ->
                    before.columnWithName(column.name()) == null
                        || renamed.containsKey(column.name()))
            .allMatch(added -> added.isOptional() && added.defaultValueExpression().isEmpty())
        && before.columns().stream()
            .allMatch(
                old -> {
                  Column now = after.columnWithName(renamed.getOrDefault(old.name(), old.name()));
                  return now == null
                      || (keepsType(old, now)
                          && (now.isOptional() || !old.isOptional())
                          && now.isGenerated() == old.isGenerated());
                });
  }

  private static boolean keepsType(Column old, Column now) {
    List<String> labels = requireNonNullElse(old.enumValues(), List.of());
    if (!labels.isEmpty()) {
      return Collections.indexOfSubList(requireNonNullElse(now.enumValues(), List.of()), labels)
          == 0;
    }
    return (old.typeName().contains("INT") && now.typeName().contains("INT"))
        || (old.typeName().equals(now.typeName())
            && old.scale().equals(now.scale())
            && (old.length() == now.length()
                || (old.length() < now.length() && !old.typeName().equals("BINARY"))));
  }
}
