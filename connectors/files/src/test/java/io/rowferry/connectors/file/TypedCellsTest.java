package io.rowferry.connectors.file;

import static io.rowferry.testkit.PostgresTestDialect.POSTGRES;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.activities.value.RowConverter;
import io.rowferry.activities.value.RowMapping;
import io.rowferry.activities.value.TypedColumns;
import io.rowferry.connectors.Connector;
import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.batch.TypedCells;
import io.rowferry.connectors.file.orc.OrcProvider;
import io.rowferry.connectors.file.parquet.ParquetProvider;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.TypedReader;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.testkit.Copy;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.ManualRun;
import io.rowferry.workflows.run.TaskPage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** PostgreSQL's binary COPY must give the same cells, files and refusals as its text COPY. */
class TypedCellsTest {
  private static final long SEED = Long.getLong("seed", 1);
  private static final int ROWS = 1500;
  private static final String FAR =
      "infinity|-infinity|0001-12-31 23:59:59.999 BC|4713-01-01 BC|10000-01-01|294276-12-31 23:59:59.999";
  private static final String NEAR =
      "0001-01-01|9999-12-31 23:59:59.999|1969-12-31 23:59:59.5|1582-10-10|2000-01-01";

  /** A column, with the values at its edges between bars, and a source of ordinary ones. */
  private record Field(String type, String edges, Function<Random, String> ordinary) {}

  private static final List<Field> FIELDS =
      List.of(
          new Field("float8", "1e20|-0|NaN", random -> "" + random.nextGaussian()),
          new Field("smallint", "-32768|32767", random -> "" + (short) random.nextInt()),
          new Field("integer", "-2147483648|2147483647", random -> "" + random.nextInt()),
          new Field(
              "bigint", Long.MIN_VALUE + "|" + Long.MAX_VALUE, random -> "" + random.nextLong()),
          new Field("oid", "4294967295", random -> "" + random.nextInt(99)),
          new Field("numeric(18,0)", "NaN|0|-" + "9".repeat(18), random -> number(random, 18, 0)),
          new Field(
              "numeric(18,18)", "0|1e-18|-0." + "9".repeat(18), random -> number(random, 0, 18)),
          new Field("numeric(9,3)", "0.001|-10000|999999.999", random -> number(random, 6, 3)),
          new Field("numeric(17,5)", "1e8|0.00001|-0.0001", random -> number(random, 12, 5)),
          new Field("numeric(38,10)", "NaN|1e27|1e-10", random -> number(random, 28, 10)),
          new Field(
              "numeric", "NaN|1e400|-1e-400|0.000|100000000", random -> number(random, 22, 22)),
          new Field("price", "0|-0.01", random -> number(random, 10, 2)),
          new Field("money", "-92233720368547758.08", random -> number(random, 9, 2)),
          new Field(
              "real", "NaN|Infinity|-0|1e-45|3.4028235e38", random -> "" + random.nextFloat()),
          new Field(
              "float8", "NaN|-Infinity|-0|5e-324|1e308", random -> "" + 1 / random.nextGaussian()),
          new Field("boolean", "t", random -> "" + random.nextBoolean()),
          new Field("date", FAR + "|5874897-12-31|" + NEAR, TypedCellsTest::moment),
          new Field("timestamp", FAR + "|" + NEAR, TypedCellsTest::moment),
          new Field("timestamp(3)", NEAR, TypedCellsTest::moment),
          new Field("timestamptz", FAR + "|0001-01-01 00:00+01|" + NEAR, TypedCellsTest::moment),
          new Field("time", "00:00|24:00|23:59:59.999999", TypedCellsTest::moment),
          new Field("time(2)", "24:00", TypedCellsTest::moment),
          new Field("text", "|\\N|a\tb\n\\c\r\b|😀 ", random -> "t" + random.nextInt(9)),
          new Field("char(5)", "| a|é", random -> "" + random.nextInt(99_999)),
          new Field("name", "", random -> "n" + random.nextInt(9)),
          new Field("mood", "so\tso", random -> "fine"),
          new Field("bytea", "|\\x00ff0a", random -> "b" + random.nextInt()),
          new Field("uuid", "f".repeat(32), random -> "%032x".formatted(random.nextLong())),
          new Field("json", " {\"a\": \"\\n\", \"a\":1.0}", random -> "" + random.nextInt()),
          new Field(
              "jsonb", "null|{\"b\":1,\"a\":\"\\\\\"}", random -> "[" + random.nextInt() + "]"),
          new Field("varbit", "", random -> Integer.toBinaryString(random.nextInt())),
          new Field("inet", "::1", random -> "10.0.0." + random.nextInt(256)),
          new Field("interval", "-1 year 2 seconds", random -> random.nextInt(99) + " hours"),
          new Field("boolean[]", "{}|{NULL}", random -> "{t,f}"),
          new Field("pair", "(,)", random -> "(1,\"a b\")"));

  private static Db db;
  private static Store<SourceSession> store;

  @BeforeAll
  static void fill() {
    Random random = new Random(SEED);
    StringJoiner table = new StringJoiner(", ", "CREATE TABLE t(id integer, ", ")");
    IntStream.range(0, FIELDS.size()).forEach(n -> table.add("c" + n + " " + FIELDS.get(n).type()));
    StringJoiner rows = new StringJoiner(", ", "INSERT INTO t VALUES ", "");
    for (int row = 0; row < ROWS; row++) {
      StringJoiner cells = new StringJoiner(", ", "(" + row + ", ", ")");
      for (Field field : FIELDS) {
        String[] edges = field.edges().split("\\|", -1);
        int choice = random.nextInt(10);
        String value =
            choice == 0 ? edges[random.nextInt(edges.length)] : field.ordinary().apply(random);
        cells.add(choice == 1 ? "NULL" : "'" + value + "'");
      }
      rows.add(cells.toString());
    }
    db =
        POSTGRES
            .create()
            .run(
                "CREATE DOMAIN price AS numeric(12,2)",
                "CREATE TYPE mood AS ENUM ('fine', 'so\tso')",
                "CREATE TYPE pair AS (n integer, s text)",
                table.toString(),
                rows.toString());
    String url = db.database().url();
    store =
        Connector.of(url)
            .openSource(
                new StoreAddress(url, db.database().user(), db.database().password(), Map.of()));
  }

  @AfterAll
  static void close() {
    store.close();
  }

  @Test
  void everyCellHasTheValueOfTheServersText() {
    Selection selection = selection("t");
    BitSet typed = new BitSet();
    for (int column = 0; column < selection.columns().size(); column++) {
      Column one = selection.columns().get(column);
      typed.set(column, TypedCells.fit(one.type(), one.type()));
    }
    List<String> text = cells(selection, source -> text(source, selection));
    assertThat(text).hasSize(ROWS * selection.columns().size());
    assertThat(cells(selection, source -> typed(source, selection, typed))).isEqualTo(text);
    assertThat(cells(selection, source -> typed(source, selection, new BitSet()))).isEqualTo(text);
  }

  @ParameterizedTest
  @CsvSource({"parquet,micros", "parquet,millis", "orc,micros"})
  void filesAndRefusalsAreTheSame(String name, String unit) throws IOException {
    FileFormat format =
        (name.equals("orc") ? new OrcProvider() : new ParquetProvider())
            .open(Map.of("parquet.timeUnit", unit), name, false);
    Selection selection = selection("t");
    RowMapping mapping =
        new RowMapping(
            selection,
            format.design(selection.columns()),
            Collections.nCopies(selection.columns().size(), List.of()),
            List.of(),
            List.of());
    Export text = export(format, mapping, source -> text(source, selection));
    Export typed =
        export(format, mapping, source -> typed(source, selection, TypedColumns.of(mapping)));

    assertThat(typed.refusals()).isEqualTo(text.refusals());
    assertThat(String.join("\n", typed.refusals()))
        .contains("'NaN' is not a finite number", "'infinity' is outside", " BC' is outside");
    assertThat(typed.file()).isEqualTo(text.file());
    assertThat(text.typedCells()).isZero();
    assertThat(typed.typedCells()).isGreaterThan(ROWS);
  }

  @Test
  void aColumnThatWasAlteredAfterPlanningIsReadAsItsText() {
    db.run(
        "CREATE TABLE altered(a bigint, b integer, c numeric(5,2), d timestamp(0), e real, f numeric(3,1))",
        "CREATE TABLE empty(a bigint)");
    Selection planned = selection("altered");
    db.run(
        "ALTER TABLE altered ALTER a TYPE float8, ALTER b TYPE bigint, ALTER c TYPE numeric(9,3),"
            + " ALTER d TYPE timestamp, ALTER e TYPE float8, ALTER f TYPE numeric(4,1)",
        "INSERT INTO altered VALUES (1.5, 5000000000, 1.234, '2024-05-06 07:08:09.5', 0.1, 100)");
    BitSet all = new BitSet();
    all.set(0, planned.columns().size());
    try (SourceSession source = store.session()) {
      RowStream rows = typed(source, planned, all);
      RowBatch batch = requireNonNull(rows.next());
      assertThat(IntStream.range(0, batch.columns()).mapToObj(column -> batch.text(0, column)))
          .containsExactly("1.5", "5000000000", "1.234", "2024-05-06 07:08:09.5", "0.1", "100.0");
      assertThat(rows.next()).isNull();
      assertThat(typed(source, selection("empty"), all).next()).isNull();
    }
  }

  @Test
  void aJobNamesTheRefusedRowAndKeepsTheRangeOfNanoseconds() {
    db.run(
        "CREATE TABLE far(id numeric(5,2), day date, moment timestamp, PRIMARY KEY (id, day))",
        "INSERT INTO far VALUES (1, '2024-05-06', '2262-04-11 23:47:15.999999'),"
            + " (2.5, '2024-05-07', 'infinity'), (3, '2024-05-08', '2263-01-01')");
    TestFolder file = TestFolder.create().file("far.parquet").parameters("parquet.timeUnit=nanos");
    assertThat(Copy.of(db, file, "far").failure())
        .contains("id=2.50, day=2024-05-07", "'infinity' is outside the years 1 to 9999");
    assertThat(Copy.of(db, file, "far").with("source.where", "id = 3").failure())
        .contains("1677 to 2262");
    Copy.of(db, file, "far").with("source.where", "id = 1").runVerified();
  }

  @Test
  void afterALostSnapshotOnlyTheChangedChunkIsCopiedAgain() {
    db.run(
        "CREATE TABLE busy(id integer PRIMARY KEY, amount numeric(9,2))",
        "INSERT INTO busy SELECT n, n FROM generate_series(1, 3000) n",
        "ANALYZE busy");
    Copy copy =
        Copy.of(db, TestFolder.create().file("busy.parquet"), "busy").with("chunkRows", 1000);
    try (ManualRun run = new ManualRun(copy)) {
      run.copy(0, 1).killHolder();
      db.run("UPDATE busy SET amount = -1 WHERE id = 1");
      run.startHolder();
      run.copy(2, TaskPage.RECHECK);
      assertThat(run.pending()).contains(0).doesNotContain(1);
      run.complete();
    }
    assertThat(copy.verify().equal()).isTrue();
  }

  private record Export(String file, List<String> refusals, int typedCells) {}

  /** Writes NULL in place of each refused value. */
  private static Export export(
      FileFormat format, RowMapping mapping, Function<SourceSession, RowStream> read)
      throws IOException {
    RowConverter converter = new RowConverter(mapping, "");
    List<String> refusals = new ArrayList<>();
    int[] typedCells = {0};
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (SourceSession source = store.session()) {
      RowStream rows = read.apply(source);
      format.write(
          file,
          mapping.targets(),
          () -> {
            RowBatch batch = rows.next();
            if (batch != null) {
              List<RowConverter.Refusal> all = new ArrayList<>();
              converter.apply(batch, all::add);
              for (RowConverter.Refusal refusal : all) {
                refusals.add(converter.identify(batch, refusal.row()) + " " + refusal);
                batch.set(refusal.row(), mapping.targetNames().indexOf(refusal.column()), null);
              }
              for (int cell = 0; cell < batch.rows() * batch.columns(); cell++) {
                typedCells[0] +=
                    batch.isTyped(cell / batch.columns(), cell % batch.columns()) ? 1 : 0;
              }
            }
            return batch;
          });
    }
    return new Export(HexFormat.of().formatHex(file.toByteArray()), refusals, typedCells[0]);
  }

  /** Floats are compared by value, because many texts stand for the same one. */
  private static List<String> cells(Selection selection, Function<SourceSession, RowStream> read) {
    List<String> cells = new ArrayList<>();
    try (SourceSession source = store.session()) {
      RowStream rows = read.apply(source);
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (int cell = 0; cell < batch.rows() * batch.columns(); cell++) {
          Column column = selection.columns().get(cell % batch.columns());
          String text =
              TypedCells.text(batch, cell / batch.columns(), cell % batch.columns(), column.type());
          if (text != null && column.type().kind() == Kind.FLOAT) {
            text =
                column.type().precision() == Float.SIZE
                    ? "" + Float.valueOf(text)
                    : "" + Double.valueOf(text);
          }
          cells.add(column.nativeType() + (text == null ? " is NULL" : " = " + text));
        }
      }
    }
    return cells;
  }

  private static Selection selection(String table) {
    try (SourceSession source = store.session()) {
      Selection all = Selection.of(new TableName("public", table));
      return all.withColumns(source.shape(all).columns());
    }
  }

  private static RowStream text(SourceSession source, Selection selection) {
    return source.read(selection, ChunkPlan.EVERYTHING, 50);
  }

  private static RowStream typed(SourceSession source, Selection selection, BitSet columns) {
    return source.get(TypedReader.class).read(selection, ChunkPlan.EVERYTHING, 50, columns);
  }

  /** Zeros are frequent, because the binary format leaves out groups of them. */
  private static String number(Random random, int whole, int fraction) {
    Function<Integer, String> digits =
        most ->
            random
                .ints(random.nextInt(most + 1), -9, 10)
                .mapToObj(digit -> "" + Math.max(0, digit))
                .reduce("", String::concat);
    return (random.nextBoolean() ? "-0" : "0")
        + digits.apply(whole)
        + "."
        + digits.apply(fraction)
        + "0";
  }

  private static String moment(Random random) {
    return "%04d-%02d-%02d %02d:%02d:%02d.%06d"
        .formatted(
            1 + random.nextInt(9999),
            1 + random.nextInt(12),
            1 + random.nextInt(28),
            random.nextInt(24),
            random.nextInt(60),
            random.nextInt(60),
            random.nextInt(1_000_000));
  }
}
