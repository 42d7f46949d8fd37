package io.rowferry.connectors.mysql.log;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.rowferry.connectors.change.Statements;
import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of every table in the stream's databases, at the reader's position in the log. Logged
 * rows have no column names, and the catalog may be ahead, so the log's DDL is followed instead.
 */
final class TableDefinitions {
  private final Set<String> databases = new HashSet<>();
  private final boolean ignoresCase;
  private final Map<TableName, List<ColumnDefinition>> tables = new HashMap<>();

  /**
   * What a statement did to one table.
   *
   * @param alter null unless the kind is {@code ALTERED}
   */
  record Effect(TableName table, Kind kind, @Nullable AlterTable alter) {}

  enum Kind {
    CREATED,
    /** By MariaDB's CREATE OR REPLACE, which dropped a table of that name. */
    REPLACED,
    /** Another table has been given this name. */
    RENAMED_TO,
    ALTERED,
    TRUNCATED,
    DROPPED
  }

  /** {@code ignoresCase} is the server's {@code lower_case_table_names}. */
  TableDefinitions(List<String> databases, boolean ignoresCase) {
    this.ignoresCase = ignoresCase;
    databases.forEach(database -> this.databases.add(fold(database)));
  }

  /** A table's name in the form in which two names of the same table are equal. */
  TableName key(TableName table) {
    return ignoresCase ? new TableName(fold(table.schema()), fold(table.name())) : table;
  }

  /** Empty if the table does not exist, or if it was made from one in another database. */
  Optional<List<ColumnDefinition>> columns(TableName table) {
    return Optional.ofNullable(tables.get(key(table)));
  }

  /** Whether a statement may be about one of the stream's databases. */
  boolean concerns(List<String> tokens, String database) {
    return Stream.concat(Stream.of(database), tokens.stream())
        .map(this::fold)
        .anyMatch(databases::contains);
  }

  /** Applies a statement that ran in the given database, and gives its effects in order. */
  @CanIgnoreReturnValue
  List<Effect> apply(String sql, String database) {
    DdlTokens tokens = new DdlTokens(Statements.quotedTokens(sql));
    List<Effect> effects = new ArrayList<>();
    if (tokens.skip("CREATE")) {
      boolean replaces = tokens.skip("OR", "REPLACE");
      if (tokens.skip("TABLE")) {
        create(tokens, database, effects);
      } else if (replaces) {
        dropDatabase(tokens, effects);
      }
    } else if (tokens.skip("ALTER")) {
      tokens.skip("ONLINE");
      tokens.skip("IGNORE");
      if (tokens.skip("TABLE")) {
        alter(tokens, database, effects);
      }
    } else if (tokens.skip("DROP", "TABLE") || tokens.skip("DROP", "TABLES")) {
      tokens.skip("IF", "EXISTS");
      tokens.items().forEach(item -> drop(new DdlTokens(item).table(database), effects));
    } else if (tokens.skip("DROP")) {
      dropDatabase(tokens, effects);
    } else if (tokens.skip("RENAME", "TABLE") || tokens.skip("RENAME", "TABLES")) {
      boolean ifExists = tokens.skip("IF", "EXISTS");
      for (List<String> item : tokens.items()) {
        DdlTokens pair = new DdlTokens(item);
        TableName from = pair.table(database);
        pair.skip("TO");
        if (!ifExists || !isAbsent(from)) {
          rename(from, pair.table(database), effects);
        }
      }
    } else if (tokens.skip("TRUNCATE")) {
      tokens.skip("TABLE");
      effects.add(new Effect(key(tokens.table(database)), Kind.TRUNCATED, null));
    }
    return effects;
  }

  private void create(DdlTokens tokens, String database, List<Effect> effects) {
    boolean ifAbsent = tokens.skip("IF", "NOT", "EXISTS");
    TableName table = tokens.table(database);
    boolean exists = columns(table).isPresent();
    if (!ifAbsent || !exists) {
      put(
          table,
          tokens.skip("LIKE") || tokens.skip("(", "LIKE")
              ? columns(tokens.table(database))
              : Optional.of(parse(tokens.group())));
      effects.add(new Effect(key(table), exists ? Kind.REPLACED : Kind.CREATED, null));
    }
  }

  /** The columns of a primary key are NOT NULL even if their definitions do not say so. */
  private static List<ColumnDefinition> parse(List<List<String>> items) {
    Set<String> key = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    List<ColumnDefinition> columns = new ArrayList<>();
    for (List<String> item : items) {
      if (new DdlTokens(item).atColumn()) {
        columns.add(ColumnDefinition.parse(item));
      } else if (Statements.has(item, "PRIMARY", "KEY")) {
        item.stream()
            .dropWhile(token -> !token.equals("("))
            .map(Statements::unquote)
            .forEach(key::add);
      }
    }
    return columns.stream()
        .map(column -> key.contains(column.name()) ? column.notNull() : column)
        .toList();
  }

  private void alter(DdlTokens tokens, String database, List<Effect> effects) {
    tokens.skip("IF", "EXISTS");
    TableName table = tokens.table(database);
    List<List<String>> clauses = tokens.items();
    columns(table)
        .ifPresent(
            before -> {
              AlterTable alter = new AlterTable(before, clauses);
              put(table, Optional.of(alter.columns()));
              effects.add(new Effect(key(table), Kind.ALTERED, alter));
            });
    for (List<String> item : clauses) {
      DdlTokens clause = new DdlTokens(item);
      if (clause.skip("RENAME") && clause.atColumn() && !clause.skip("COLUMN")) {
        var unused = clause.skip("TO") || clause.skip("AS") || clause.skip("=");
        rename(table, clause.table(database), effects);
      } else if (clause.skip("CONVERT", "TABLE")) {
        drop(clause.table(database), effects);
      } else if (clause.skip("CONVERT", "PARTITION")) {
        clause.name();
        clause.skip("TO", "TABLE");
        TableName detached = clause.table(database);
        put(detached, columns(table));
        effects.add(new Effect(key(detached), Kind.RENAMED_TO, null));
      }
    }
  }

  private void rename(TableName from, TableName to, List<Effect> effects) {
    if (!key(from).equals(key(to))) {
      put(to, columns(from));
      drop(from, effects);
      effects.add(new Effect(key(to), Kind.RENAMED_TO, null));
    }
  }

  private void dropDatabase(DdlTokens tokens, List<Effect> effects) {
    if (tokens.skip("DATABASE") || tokens.skip("SCHEMA")) {
      tokens.skip("IF", "EXISTS");
      String database = fold(tokens.name());
      List.copyOf(tables.keySet()).stream()
          .filter(table -> table.schema().equals(database))
          .forEach(table -> drop(table, effects));
    }
  }

  private void drop(TableName table, List<Effect> effects) {
    if (tables.remove(key(table)) != null) {
      effects.add(new Effect(key(table), Kind.DROPPED, null));
    }
  }

  private void put(TableName table, Optional<List<ColumnDefinition>> columns) {
    tables.remove(key(table));
    columns
        .filter(known -> databases.contains(fold(table.schema())))
        .ifPresent(known -> tables.put(key(table), known));
  }

  private boolean isAbsent(TableName table) {
    return databases.contains(fold(table.schema())) && columns(table).isEmpty();
  }

  private String fold(String name) {
    return ignoresCase ? name.toLowerCase(Locale.ROOT) : name;
  }
}
