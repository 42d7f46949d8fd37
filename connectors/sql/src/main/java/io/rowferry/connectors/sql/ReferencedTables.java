package io.rowferry.connectors.sql;

import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * Finds the tables that a query refers to, directly or through views, by searching its text. This
 * is for engines where not every account may run EXPLAIN.
 */
public final class ReferencedTables {
  private final List<String> searchPath;
  private final List<Text> texts = new ArrayList<>();

  /** The text of a query or view, and the schema in which its unqualified names resolve first. */
  private record Text(String schema, String sql) {}

  /** Collects the query's text and, recursively, that of each view and synonym it refers to. */
  public ReferencedTables(
      String query,
      List<String> searchPath,
      List<TableName> views,
      Function<TableName, String> definition) {
    this.searchPath = searchPath;
    texts.add(new Text("", unquoted(query)));
    Set<TableName> followed = new HashSet<>();
    for (int i = 0; i < texts.size(); i++) {
      for (TableName view : views) {
        if (names(texts.get(i), view) && followed.add(view)) {
          texts.add(new Text(view.schema(), unquoted(definition.apply(view))));
        }
      }
    }
  }

  /** Whether the query refers to the table. A column or alias of the same name also counts. */
  public boolean include(TableName table) {
    return texts.stream().anyMatch(text -> names(text, table));
  }

  /** Returns the query followed by the definitions of the views that it uses. */
  public String text() {
    return texts.stream().map(Text::sql).collect(joining("\n"));
  }

  private boolean names(Text text, TableName table) {
    boolean bare = table.schema().equals(text.schema()) || searchPath.contains(table.schema());
    // Two dots omit the schema, as in database..table.
    String before =
        "(?<!\\w)"
            + Pattern.quote(unquoted(table.schema()))
            + "\\s*\\.\\s*"
            + (bare ? "|(?<![\\w.])|\\.\\." : "");
    return Pattern.compile(
            "(?iU)(?:" + before + ")" + Pattern.quote(unquoted(table.name())) + "(?!\\w)")
        .matcher(text.sql())
        .find();
  }

  private static String unquoted(String sql) {
    return sql.replaceAll("(?<=[\\w*])[\"\\[](?=\\w)|(?<=\\w)[\"\\]](?=\\w)", " ")
        .replaceAll("[\"\\[\\]]", "");
  }
}
