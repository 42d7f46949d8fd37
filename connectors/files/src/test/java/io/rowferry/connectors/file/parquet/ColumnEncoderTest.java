package io.rowferry.connectors.file.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.batch.RowBatch;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Writes columns of several pages. DuckDB reads the values, and the bounds must be the true ones.
 */
class ColumnEncoderTest {
  private static final int ROWS = 45_003;
  private static final String TEXT = "optional binary c (STRING)";

  private static Connection duck;

  private final Random random = new Random(1);
  @TempDir private Path folder;

  @BeforeAll
  static void connect() throws SQLException {
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    duck = DriverManager.getConnection("jdbc:duckdb:", offline);
  }

  @AfterAll
  static void close() throws SQLException {
    duck.close();
  }

  @Test
  void aDictionaryIsUsedOnlyWhileItPays() throws Exception {
    assertThat(texts(row -> "label " + random.nextInt(300)).hasDictionaryPage()).isTrue();
    assertThat(texts(row -> "one").getTotalSize()).isLessThan(300);
    assertThat(texts(row -> "row " + row).hasDictionaryPage()).isFalse();
    ColumnChunkMetaData outgrown = texts(row -> row < 25_000 ? "few" : "x".repeat(90) + row);
    assertThat(outgrown.getEncodingStats().getDataEncodings())
        .containsExactlyInAnyOrder(Encoding.RLE_DICTIONARY, Encoding.PLAIN);
  }

  @Test
  void runsOfEveryLengthKeepTheirValues() throws Exception {
    for (int distinct : new int[] {2, 700}) {
      List<String> cells = new ArrayList<>();
      while (cells.size() < ROWS) {
        cells.addAll(
            Collections.nCopies(1 + random.nextInt(60), "label " + random.nextInt(distinct)));
      }
      assertThat(texts(cells::get).hasDictionaryPage()).isTrue();
    }
  }

  @Test
  void nullsKeepTheirRows() throws Exception {
    texts(row -> null);
    texts(row -> row < 30_000 ? null : "late");
    texts(row -> row < 100 ? "early" : null);
    texts(row -> random.nextInt(3) == 0 ? null : "n" + random.nextInt(5));
  }

  @Test
  void textIsBoundedByItsUnsignedBytes() throws Exception {
    for (String prefix : List.of("", "1234567", "a common prefix")) {
      texts(
          row -> {
            StringBuilder text = new StringBuilder(prefix);
            random.ints(random.nextInt(11), 0, 3).forEach(n -> text.append("\0aé".charAt(n)));
            return text.toString();
          });
    }
  }

  @Test
  void theBoundsOfLongValuesAreShortAndStillBounds() throws Exception {
    List<@Nullable String> cells =
        IntStream.range(0, 400).mapToObj(row -> "é".repeat(3000) + random.nextLong()).toList();
    Statistics<?> bounds = write(TEXT, cells).getStatistics();
    assertThat(read()).isEqualTo(cells);
    assertThat(bounds.getMaxBytes().length).isLessThanOrEqualTo(2048);
    assertThat(cells)
        .allMatch(cell -> cell.compareTo(((Binary) bounds.genericGetMin()).toStringUsingUTF8()) > 0)
        .allMatch(
            cell -> cell.compareTo(((Binary) bounds.genericGetMax()).toStringUsingUTF8()) < 0);
  }

  @Test
  void numbersAreBoundedInTheOrderOfTheirType() throws Exception {
    check("required int32 c", row -> "" + random.nextInt(), Integer::valueOf, Integer.class::cast);
    check(
        "optional int64 c",
        row -> row % 11 == 0 ? null : "" + ((random.nextInt(900) - 450L) << 40),
        Long::valueOf,
        Long.class::cast);
    check(
        "optional int32 c (INTEGER(32,false))",
        row -> Integer.toUnsignedString(random.nextInt()),
        Long::valueOf,
        bound -> Integer.toUnsignedLong((Integer) bound));
    check(
        "optional int64 c (INTEGER(64,false))",
        row -> Long.toUnsignedString(random.nextLong()),
        BigInteger::new,
        bound -> new BigInteger(Long.toUnsignedString((Long) bound)));
    check(
        "optional float c",
        row -> "" + (random.nextInt(99) - 70) / 4f,
        Float::valueOf,
        Float.class::cast);
    check(
        "optional double c",
        row -> "" + (-1 - random.nextDouble()),
        Double::valueOf,
        Double.class::cast);
    check(
        "optional fixed_len_byte_array(9) c (DECIMAL(21,2))",
        row -> BigDecimal.valueOf(random.nextLong(), 2).toPlainString(),
        BigDecimal::new,
        bound -> new BigDecimal(new BigInteger(((Binary) bound).getBytes()), 2));
    check(
        "optional boolean c",
        row -> row % 5 == 0 ? null : "" + random.nextInt(2),
        cell -> cell.equals("1") || cell.equals("true"),
        Boolean.class::cast);
  }

  @Test
  void aFilterFindsNanThatIsBeyondTheOtherValues() throws Exception {
    for (String type : List.of("float", "double")) {
      write("optional " + type + " c", List.of("1.5", "NaN", "-2.5"));
      assertThat(read("WHERE c > 100")).containsExactly("nan");
      assertThat(read("WHERE c > 1")).containsExactly("1.5", "nan");
      assertThat(read("WHERE c < 0")).containsExactly("-2.5");
    }
  }

  private ColumnChunkMetaData texts(IntFunction<@Nullable String> cell) throws Exception {
    return check(TEXT, cell, text -> text, bound -> ((Binary) bound).toStringUsingUTF8());
  }

  private <T extends Comparable<T>> ColumnChunkMetaData check(
      String field,
      IntFunction<@Nullable String> cell,
      Function<String, T> parse,
      Function<Object, T> ofBound)
      throws Exception {
    List<@Nullable String> cells = IntStream.range(0, ROWS).mapToObj(cell).toList();
    ColumnChunkMetaData chunk = write(field, cells);
    Function<@Nullable String, @Nullable T> value = text -> text == null ? null : parse.apply(text);
    assertThat(read().stream().map(value).toList())
        .as(field)
        .isEqualTo(cells.stream().map(value).toList());

    List<T> sorted =
        cells.stream()
            .filter(Objects::nonNull)
            .map(parse)
            .sorted(Comparator.naturalOrder())
            .toList();
    Statistics<?> bounds = chunk.getStatistics();
    assertThat(bounds.getNumNulls()).isEqualTo(ROWS - sorted.size());
    assertThat(bounds.hasNonNullValue()).isEqualTo(!sorted.isEmpty());
    if (!sorted.isEmpty()) {
      assertThat(
              List.of(ofBound.apply(bounds.genericGetMin()), ofBound.apply(bounds.genericGetMax())))
          .as(field)
          .containsExactly(sorted.get(0), sorted.get(sorted.size() - 1));
    }
    return chunk;
  }

  private ColumnChunkMetaData write(String field, List<@Nullable String> cells) throws IOException {
    Iterator<@Nullable String> rest = cells.iterator();
    RowBatch batch = new RowBatch(1, 999);
    try (OutputStream out = Files.newOutputStream(folder.resolve("c.parquet"))) {
      return ParquetDataFile.write(
              out,
              MessageTypeParser.parseMessageType("message row { " + field + "; }"),
              CompressionCodecName.SNAPPY,
              () -> {
                batch.clear();
                while (!batch.isFull() && rest.hasNext()) {
                  batch.addText(rest.next());
                }
                return batch.rows() == 0 ? null : batch;
              })
          .get(0)
          .getColumns()
          .get(0);
    }
  }

  private List<@Nullable String> read() throws SQLException {
    return read("");
  }

  private List<@Nullable String> read(String filter) throws SQLException {
    try (Statement statement = duck.createStatement();
        ResultSet result =
            statement.executeQuery(
                "SELECT c::text FROM '" + folder.resolve("c.parquet") + "' " + filter)) {
      List<@Nullable String> cells = new ArrayList<>();
      while (result.next()) {
        cells.add(result.getString(1));
      }
      return cells;
    }
  }
}
