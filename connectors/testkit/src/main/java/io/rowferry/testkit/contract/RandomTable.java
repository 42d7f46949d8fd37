package io.rowferry.testkit.contract;

import static java.util.stream.Collectors.joining;

import io.rowferry.testkit.Db;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table of random columns and rows, all of which each store can hold. */
final class RandomTable {
  private static final List<String> PIECES =
      List.of(
          "a", "Z", " ", "\t", "\n", "\r", "\\", "\\N", "\\.", "'", "\"", ",", "NULL", "0", "1e3",
          "é", "中", "😀", "\u001a", "\ufffd", "%", "?");

  private final String name;
  private final boolean keyed;
  private final List<ColumnKind> kinds = new ArrayList<>();
  private final List<List<Object>> rows = new ArrayList<>();

  private enum ColumnKind {
    SMALLINT("smallint"),
    BIGINT("bigint"),
    DECIMAL("decimal(15,4)"),
    DOUBLE("{double}"),
    VARCHAR("varchar(40)"),
    TEXT("text"),
    BYTES("{blob}"),
    DATE("date"),
    TIME("time(6)"),
    TIMESTAMP("{timestamp}");

    final String type;

    ColumnKind(String type) {
      this.type = type;
    }

    Object make(Random random) {
      return switch (this) {
        case SMALLINT -> (long) (short) random.nextInt();
        case BIGINT -> random.nextLong() >> random.nextInt(64);
        case DECIMAL ->
            BigDecimal.valueOf(random.nextLong() % 1_000_000_000_000_000L >> random.nextInt(50), 4);
        case DOUBLE ->
            Stream.generate(() -> Double.longBitsToDouble(random.nextLong()))
                .filter(Double::isFinite)
                .findFirst()
                .orElseThrow();
        case VARCHAR, TEXT ->
            random
                .ints(random.nextInt(10), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(joining());
        case BYTES ->
            random.ints(random.nextInt(20), 0, 256).mapToObj("%02x"::formatted).collect(joining());
        case DATE -> LocalDate.of(1, 1, 1).plusDays(random.nextInt(3_652_059));
        case TIME -> LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000);
        case TIMESTAMP ->
            LocalDateTime.of((LocalDate) DATE.make(random), (LocalTime) TIME.make(random));
      };
    }

    boolean isBoundAsText() {
      return this == DATE || this == TIME || this == TIMESTAMP;
    }

    Object read(ResultSet row, int column) throws SQLException {
      return switch (this) {
        case SMALLINT, BIGINT -> row.getLong(column);
        case DECIMAL ->
            new BigDecimal(row.getObject(column).toString()).setScale(4, RoundingMode.UNNECESSARY);
        case DOUBLE -> row.getDouble(column);
        case VARCHAR, TEXT -> row.getString(column);
        case BYTES -> HexFormat.of().formatHex(row.getBytes(column));
        case DATE -> LocalDate.parse(row.getString(column).replace(" 00:00:00", ""));
        case TIME -> LocalTime.parse(row.getString(column));
        case TIMESTAMP -> LocalDateTime.parse(row.getString(column).replace(' ', 'T'));
      };
    }
  }

  RandomTable(String name, Random random) {
    this.name = name;
    keyed = random.nextInt(4) > 0;
    kinds.add(ColumnKind.BIGINT);
    random
        .ints(1 + random.nextInt(8), 0, ColumnKind.values().length)
        .forEach(kind -> kinds.add(ColumnKind.values()[kind]));
    Set<Object> keys = new HashSet<>();
    for (int left = random.nextInt(80); left > 0; left--) {
      List<Object> row = new ArrayList<>();
      kinds.forEach(kind -> row.add(random.nextInt(6) == 0 ? null : kind.make(random)));
      if (!keyed || (row.get(0) != null && keys.add(row.get(0)))) {
        rows.add(row);
      }
    }
  }

  /** Replaces each empty varchar by a space, for a store that has no empty strings. */
  void fillEmptyTexts() {
    for (List<Object> row : rows) {
      IntStream.range(0, kinds.size())
          .filter(column -> kinds.get(column) == ColumnKind.VARCHAR && "".equals(row.get(column)))
          .forEach(column -> row.set(column, " "));
    }
  }

  boolean hasKey() {
    return keyed;
  }

  List<List<Object>> rows() {
    return rows;
  }

  void create(Db db) {
    db.run(
        "CREATE TABLE "
            + name
            + "("
            + each(column -> "c" + column + " " + kinds.get(column).type)
            + (keyed ? ", PRIMARY KEY (c0))" : ")"));
  }

  void fill(Db db) throws SQLException {
    String values =
        each(
            column ->
                kinds.get(column).isBoundAsText()
                    ? db.dialect().textParameter(kinds.get(column).type)
                    : "?");
    try (Connection connection = db.connect();
        PreparedStatement insert =
            connection.prepareStatement(
                db.translate("INSERT INTO " + name + " VALUES (" + values + ")"))) {
      connection.setAutoCommit(false);
      for (List<Object> row : rows) {
        for (int column = 0; column < kinds.size(); column++) {
          Object value = row.get(column);
          ColumnKind kind = kinds.get(column);
          if (value == null && kind == ColumnKind.BYTES) {
            // Some drivers send an untyped NULL as text, which the server does not convert to
            // bytes.

            insert.setNull(column + 1, Types.VARBINARY);
            continue;
          }
          insert.setObject(
              column + 1,
              value == null
                  ? null
                  : kind == ColumnKind.BYTES
                      ? HexFormat.of().parseHex(value.toString())
                      : kind.isBoundAsText() ? value.toString().replace('T', ' ') : value);
        }
        insert.executeUpdate();
      }
      connection.commit();
    }
  }

  List<List<Object>> read(Db db) throws SQLException {
    String columns =
        each(
            column ->
                kinds.get(column).isBoundAsText()
                    ? "CAST(c" + column + " AS {string})"
                    : "c" + column);
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery(db.translate("SELECT " + columns + " FROM " + name))) {
      List<List<Object>> found = new ArrayList<>();
      while (result.next()) {
        List<Object> row = new ArrayList<>();
        for (ColumnKind kind : kinds) {
          row.add(
              result.getObject(row.size() + 1) == null ? null : kind.read(result, row.size() + 1));
        }
        found.add(row);
      }
      return found;
    }
  }

  private String each(IntFunction<String> column) {
    return IntStream.range(0, kinds.size()).mapToObj(column).collect(joining(", "));
  }
}
