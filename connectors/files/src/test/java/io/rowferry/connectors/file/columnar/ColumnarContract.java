package io.rowferry.connectors.file.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.FormatProvider;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * The behaviour that Parquet and ORC share. A row is written as its cells with bars between them,
 * and NULL as a dash.
 */
abstract class ColumnarContract {
  static final ValueType INT = ValueType.precise(Kind.INTEGER, 32);
  static final ValueType TEXT = ValueType.of(Kind.TEXT);

  final MemoryStorage storage = new MemoryStorage();
  FileFormat format;

  private final FormatProvider provider;
  private final String name;
  private final List<String> compressions;

  ColumnarContract(FormatProvider provider, String... compressions) {
    this.provider = provider;
    this.compressions = List.of(compressions);
    name = provider.names().get(0);
    format = provider.open(Map.of(), name, false);
  }

  @Test
  void numbersKeepEveryDigit() throws IOException {
    keeps(ValueType.of(Kind.BOOLEAN), "1", "0");
    keeps(ValueType.precise(Kind.INTEGER, 8), "-128", "127");
    keeps(ValueType.precise(Kind.INTEGER, 24), "-8388608", "8388607");
    keeps(ValueType.precise(Kind.INTEGER, 64), "-9223372036854775808", "9223372036854775807");
    keeps(ValueType.precise(Kind.INTEGER, 8).with(Trait.UNSIGNED), "0", "255");
    keeps(INT.with(Trait.UNSIGNED), "0", "4294967295");
    keeps(ValueType.precise(Kind.INTEGER, 64).with(Trait.UNSIGNED), "0", "18446744073709551615");
    keeps(ValueType.decimal(9, 2), "-0.05", "9999999.99", "0.00");
    keeps(ValueType.decimal(18, 18), "-0.999999999999999999", "0.000000000000000001");
    keeps(ValueType.decimal(38, 10), "-" + "9".repeat(28) + ".5000000000", "0.0000000000");
    keeps(ValueType.decimal(38, 38), "0." + "9".repeat(38), "-0." + "0".repeat(37) + "1");
    keeps(ValueType.decimal(2, -3), "99000");
    keeps(ValueType.decimal(2, 5), "0.00099");
    keeps(ValueType.decimal(65, 30), "1".repeat(35) + "." + "2".repeat(30));
    keeps(ValueType.decimal(0, 0), "5.10", "NaN", "-Infinity", "0." + "0".repeat(70) + "1");
    keeps(ValueType.precise(Kind.FLOAT, 32), "0.10000000149011612", "NaN", "-Infinity", "-0.0");
    keeps(ValueType.precise(Kind.FLOAT, 64), "0.30000000000000004", "4.9E-324", "NaN", "Infinity");
  }

  @Test
  void aColumnOfZerosKeepsTheirSigns() throws IOException {
    for (int bits : new int[] {32, 64}) {
      StoredFile file = write(columns(ValueType.precise(Kind.FLOAT, bits)), "0.0", "-0.0", "0.0");
      assertThat(read(file)).containsExactly("0.0", "-0.0", "0.0");
    }
  }

  @Test
  void datesAreInOneCalendarAndNoZone() throws IOException {
    keeps(ValueType.of(Kind.DATE), "0001-01-01", "1500-02-28", "1582-10-10", "9999-12-31");
    keeps(ValueType.precise(Kind.TIME, 6), "00:00:00", "23:59:59.999999", "24:00:00");
    keeps(ValueType.precise(Kind.TIME, 6).with(Trait.DURATION), "-838:59:59", "25:00:00.5");
    for (Kind kind : List.of(Kind.TIMESTAMP, Kind.INSTANT)) {
      keeps(
          ValueType.precise(kind, 6),
          "0001-01-01 00:00:00.000001",
          "1582-10-10 12:00:00.5",
          "1969-12-31 23:59:58.999",
          "1969-12-31 23:59:59.000999",
          "1969-12-31 23:59:59.001",
          "1969-12-31 23:59:59.999999",
          "1970-01-01 00:00:00.5",
          "2024-03-10 02:30:00",
          "9999-12-31 23:59:59.999999");
      keeps(ValueType.precise(kind, 9), "1900-01-01 00:00:00.123456789");
    }
  }

  @Test
  void textsAndBytesComeBackAsWhatTheyWere() throws IOException {
    keeps(TEXT, "", " a\0😀 ", "x".repeat(300_000));
    keeps(ValueType.of(Kind.BINARY), "", "\0\n");
    keeps(ValueType.of(Kind.BITS), "", "0101");
    keeps(ValueType.of(Kind.UUID), "ffffffff-0000-4000-8000-00000000000a");
    keeps(ValueType.of(Kind.JSON), "{\"a\": 1.0}", "null");
  }

  @Test
  void everyCompressionIsReadBackAndAnUnknownOneIsRefused() throws IOException {
    String[] rows =
        IntStream.range(0, 3000).mapToObj(n -> n + "|much alike " + n).toArray(String[]::new);
    List<Long> sizes = new ArrayList<>();
    for (String compression : compressions) {
      choose("compression", compression);
      StoredFile file = write(columns(INT, TEXT), rows);
      assertThat(read(file)).as(compression).containsExactly(rows);
      sizes.add(file.size());
    }
    assertThat(sizes.subList(1, sizes.size())).allMatch(size -> size < sizes.get(0));
    assertThatThrownBy(() -> choose("compression", "zip"))
        .hasMessageContaining(name + ".compression is 'zip'");
  }

  @Test
  void partsJoinOntoAFileOfAnotherCompressionAndSplitIntoChunksAgain() throws IOException {
    choose("compression", "zstd");
    StoredFile old = write(columns(INT, ValueType.of(Kind.BITS)), "1|1", "2|-");
    choose("compression", "snappy");
    List<Column> columns = format.extend(old, List.of());
    List<StoredFile> parts =
        List.of(write(columns, "3|0", "4|1"), write(columns), write(columns, "5|11", "6|"));

    StoredFile joined = storage.find(format.join(old, parts, columns, "joined")).orElseThrow();

    assertThat(format.columns(List.of(joined), List.of())).isEqualTo(columns);
    assertThat(format.estimateRows(joined)).isEqualTo(6);
    assertThat(format.split(joined, 100)).containsExactly("");
    List<List<String>> chunks = new ArrayList<>();
    for (String chunk : format.split(joined, 2)) {
      chunks.add(read(joined, chunk, columns));
    }
    assertThat(chunks)
        .containsExactly(List.of("1|1", "2|-"), List.of("3|0", "4|1"), List.of("5|11", "6|"));
  }

  @Test
  void partsJoinIntoANewFileThatTakesMoreRows() throws IOException {
    List<Column> columns = columns(INT, TEXT);
    List<StoredFile> parts =
        List.of(
            write(columns),
            write(columns, "1|same", "2|same", "3|same"),
            write(columns),
            write(columns, "4|-"));
    StoredFile joined = storage.find(format.join(null, parts, columns, "joined")).orElseThrow();
    assertThat(read(joined)).containsExactly("1|same", "2|same", "3|same", "4|-");

    String longer = format.join(joined, List.of(write(columns, "5|e")), columns, "longer");
    assertThat(read(storage.find(longer).orElseThrow()))
        .containsExactly("1|same", "2|same", "3|same", "4|-", "5|e");
    List<StoredFile> unlike = List.of(parts.get(1), write(columns(INT, INT), "5|6"));
    assertThatThrownBy(() -> format.join(null, unlike, columns, "mixed"))
        .hasMessageContaining("columns have changed");
  }

  @Test
  void aFileWithNoRowsKeepsItsColumns() throws IOException {
    List<Column> columns = columns(INT, TEXT);
    String path = format.join(null, List.of(write(columns), write(columns)), columns, "joined");
    StoredFile joined = storage.find(path).orElseThrow();
    assertThat(format.columns(List.of(joined), List.of())).isEqualTo(columns);
    assertThat(format.split(joined, 1)).containsExactly("");
    assertThat(read(joined)).isEmpty();
  }

  @Test
  void columnsAreReadByNameInAnyOrder() throws IOException {
    List<Column> columns = columns(INT, TEXT, INT);
    StoredFile file = write(columns, "1|a|2", "3|-|4");
    assertThat(
            read(file, "", List.of(columns.get(1), Column.BLANK, columns.get(0), columns.get(1))))
        .containsExactly("a|-|1|a", "-|-|3|-");
    assertThat(read(file, "", List.of(Column.BLANK))).containsExactly("-", "-");
  }

  @Test
  void filesOfOneTableWidenEachOtherOrAreRefused() throws IOException {
    StoredFile narrow = write(columns(ValueType.decimal(5, 3)), "1.125");
    StoredFile wide = write(columns(ValueType.decimal(9, 1), TEXT), "2.5|a");
    List<Column> columns = format.columns(List.of(narrow, wide), List.of());
    assertThat(columns.get(0).type()).isEqualTo(ValueType.decimal(11, 3));
    assertThat(read(narrow, "", columns)).containsExactly("1.125|-");

    StoredFile other = write(columns(TEXT), "a");
    assertThatThrownBy(() -> format.columns(List.of(narrow, other), List.of()))
        .hasMessageContainingAll("Column c0", narrow.path(), other.path());
  }

  @Test
  void aLargeGroupIsReadInPiecesAndOnlyInTheChosenColumns() throws IOException {
    choose("compression", "none");
    Random random = new Random(1);
    byte[] noise = new byte[100];
    String[] rows = new String[60_000];
    for (int row = 0; row < rows.length; row++) {
      random.nextBytes(noise);
      rows[row] = row + "|" + (row % 9 == 0 ? "-" : HexFormat.of().formatHex(noise));
    }
    List<Column> columns = columns(INT, TEXT);
    StoredFile plain = write(columns, rows);
    choose("compression", "zstd");
    for (StoredFile file : List.of(plain, write(columns, rows))) {
      assertThat(read(file)).isEqualTo(List.of(rows));
      assertThat(storage.largestRead).isLessThanOrEqualTo(4 << 20).isLessThan(file.size());
      storage.bytesRead = 0;
      assertThat(read(file, "", columns.subList(0, 1))).hasSize(rows.length);
      assertThat(storage.bytesRead).isLessThan(file.size() / 10);
    }
  }

  @Test
  void aDamagedFileIsRefusedForGoodButAFailedStorageIsNot() throws IOException {
    StoredFile file = write(columns(INT), "1");
    byte[] whole = storage.bytes(file);
    for (int length : new int[] {3, whole.length - 5}) {
      StoredFile cut = storage.add(out -> out.write(Arrays.copyOf(whole, length)));
      assertThatThrownBy(() -> read(cut))
          .as("%d bytes", length)
          .hasMessageMatching("(?si).*is not " + name + ".*")
          .isInstanceOfSatisfying(
              StoreException.class,
              e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.PERMANENT));
    }
    storage.broken = true;
    assertThatThrownBy(() -> read(file))
        .isInstanceOf(IOException.class)
        .hasMessage("The disk is gone.");
  }

  /** The columns that make.py gives both formats. */
  void hasArrowsValues(StoredFile file) throws IOException {
    assertThatThrownBy(() -> format.extend(file, List.of()))
        .hasMessageContaining("reads but does not write");
    assertThat(values(file, "small")).containsExactly("-128", "127", "-");
    assertThat(values(file, "float")).containsExactly("0.0", "-0.0", "NaN");
    assertThat(values(file, "money")).containsExactly("-0.05", "12.30", "-");
    assertThat(values(file, "wide"))
        .containsExactly("-" + "9".repeat(28) + ".5000000000", "0.0000000000", "-");
    assertThat(values(file, "text")).containsExactly("", "😀\0", "-");
    assertThat(values(file, "day")).containsExactly("0007-06-05", "1582-10-10", "-");
    for (String column : List.of("local", "instant")) {
      assertThat(values(file, column))
          .containsExactly("1969-12-31 23:59:59.5", "1883-11-18 12:00:00.123456", "-");
    }
    assertThat(values(file, "list")).containsExactly("[1,null]", "[]", "-");
    assertThat(values(file, "struct"))
        .containsExactly("{\"a\":\"/w==\",\"b\":[[0.5],[]]}", "{\"a\":null,\"b\":null}", "-");
    assertThat(values(file, "map")).containsExactly("{\"k\":true,\"n\":null}", "{}", "-");
    assertThat(values(file, "pairs")).containsExactly("[{\"key\":1,\"value\":\"x\"}]", "[]", "-");
  }

  void choose(String parameter, String value) {
    assertThat(provider.parameters()).anyMatch((name + "." + parameter)::equalsIgnoreCase);
    format = provider.open(Map.of(name + "." + parameter, value), name, false);
  }

  StoredFile resource(String file) throws IOException {
    try (InputStream in = ColumnarContract.class.getResourceAsStream(file)) {
      return storage.add(in::transferTo);
    }
  }

  List<Column> columns(ValueType... types) {
    return format.design(
        IntStream.range(0, types.length)
            .mapToObj(place -> Column.neutral("c" + place, types[place], true))
            .toList());
  }

  StoredFile write(List<Column> columns, String... rows) throws IOException {
    Iterator<String> left = List.of(rows).iterator();
    RowBatch batch = new RowBatch(columns.size(), RowBatch.DEFAULT_ROWS);
    return storage.add(
        out -> {
          long written =
              format.write(
                  out,
                  columns,
                  () -> {
                    batch.clear();
                    while (!batch.isFull() && left.hasNext()) {
                      for (String cell : left.next().split("\\|", -1)) {
                        batch.addText(cell.equals("-") ? null : cell);
                      }
                    }
                    return batch.rows() == 0 ? null : batch;
                  });
          assertThat(written).isEqualTo(rows.length);
        });
  }

  List<String> read(StoredFile file) throws IOException {
    return read(file, "", format.columns(List.of(file), List.of()));
  }

  List<String> values(StoredFile file, String column) throws IOException {
    return read(file, "", List.of(Column.neutral(column, TEXT, true)));
  }

  private List<String> read(StoredFile file, String chunk, List<Column> columns)
      throws IOException {
    List<String> all = new ArrayList<>();
    try (FileFormat.Rows rows = format.read(file, chunk, columns, 1000)) {
      for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
        for (int row = 0; row < batch.rows(); row++) {
          List<String> cells = new ArrayList<>();
          for (int column = 0; column < columns.size(); column++) {
            cells.add(batch.isNull(row, column) ? "-" : batch.text(row, column));
          }
          all.add(String.join("|", cells));
        }
      }
    }
    return all;
  }

  private void keeps(ValueType type, String... values) throws IOException {
    String[] rows = Stream.concat(Stream.of(values), Stream.of("-")).toArray(String[]::new);
    List<Column> columns = columns(type);
    StoredFile file = write(columns, rows);
    assertThat(read(file)).as(type.toString()).containsExactly(rows);
    assertThat(format.columns(List.of(file), List.of()).get(0).type().without(Trait.FAR_DATES))
        .isEqualTo(columns.get(0).type());
    if (type.kind() != Kind.INTEGER) {
      assertThat(columns.get(0).type().kind()).isEqualTo(type.kind());
    }
  }
}
