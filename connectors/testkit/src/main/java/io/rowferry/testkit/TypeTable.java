package io.rowferry.testkit;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A table with a column for each type. Each line of its description is a type followed by its
 * values, separated by semicolons.
 */
public record TypeTable(List<List<String>> lines) {
  public static TypeTable of(String... blocks) {
    return new TypeTable(
        Stream.of(blocks)
            .flatMap(String::lines)
            .map(line -> List.of(line.strip().split(" *; +")))
            .toList());
  }

  public String definition() {
    return "CREATE TABLE t(id int NOT NULL PRIMARY KEY"
        + IntStream.range(0, lines.size())
            .mapToObj(i -> ", c" + i + " " + lines.get(i).get(0))
            .collect(joining())
        + ")";
  }

  /**
   * Creates and fills the table. Shorter lines are padded with NULL, and the last row is all NULL.
   */
  public Db fill(Db db) {
    db.run(definition());
    for (int row = 1; row <= lines.stream().mapToInt(List::size).max().orElseThrow(); row++) {
      int place = row;
      db.run(
          "INSERT INTO t VALUES ("
              + row
              + lines.stream()
                  .map(line -> ", " + (place < line.size() ? line.get(place) : "NULL"))
                  .collect(joining())
              + ")");
    }
    return db;
  }

  /**
   * Returns each value with its type's name, so that a failure names the type. In an expression,
   * {@code %s} stands for the column.
   */
  public List<String> read(Db db, UnaryOperator<String> expressionForType) {
    List<String> rows =
        db.rows(
            "SELECT "
                + IntStream.range(0, lines.size())
                    .mapToObj(
                        i ->
                            "id || ': ' || coalesce("
                                + expressionForType
                                    .apply(lines.get(i).get(0))
                                    .replace("%s", "c" + i)
                                + ", '<null>') || '¦'")
                    .collect(joining(", "))
                + " FROM t");
    return rows.stream()
        .flatMap(
            row -> {
              String[] cells = row.split("¦\\|?", -1);
              return IntStream.range(0, lines.size())
                  .mapToObj(i -> lines.get(i).get(0) + " " + cells[i]);
            })
        .toList();
  }
}
