package io.rowferry.connectors.file.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.FileParameters;
import io.rowferry.connectors.file.text.RecordFields;
import io.rowferry.connectors.file.text.TextInput;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the code that reads and writes eight bytes at a time with the general code. */
class CsvFastPathsTest {
  private static final List<String> PIECES =
      List.of(
          ",",
          ";",
          "\t",
          "|",
          "\"",
          "'",
          "\r",
          "\n",
          "\r\n",
          " ",
          "\0",
          "\16",
          "\\",
          "\\N",
          "NULL",
          "=",
          "-",
          "#",
          "é",
          "§",
          "€",
          "😀",
          "\ufeff",
          "a",
          "1234567",
          "plain words",
          "true");

  /** A cut character, a stray continuation, an overlong form and a surrogate. */
  private static final byte[][] NOT_UTF8 = {{-30, -126}, {-128}, {-64, -81}, {-19, -96, -128}};

  private final Random random = new Random(1);

  static Stream<String> dialects() {
    return Stream.of(
        "format=DEFAULT",
        "format=POSTGRESQL_CSV",
        "format=MONGODB_TSV",
        "format=MYSQL",
        "format=ORACLE",
        "format.delimiter=;&format.quote='&format.nullString=NULL",
        "format.delimiter= &format.nullString=\\N",
        "format.delimiter=§",
        "format.quoteMode=ALL&format.nullString=NULL",
        "format.quoteMode=ALL&format.nullString=true",
        "format.quoteMode=NON_NUMERIC",
        "format.recordSeparator=#",
        "format.spreadsheetSafe=true",
        "format.trim=true");
  }

  @ParameterizedTest
  @MethodSource("dialects")
  void bothWritersGiveTheSameText(String parameters) {
    CsvDialect dialect = dialect(parameters);
    List<Column> all =
        Stream.of(Kind.TEXT, Kind.DECIMAL, Kind.BOOLEAN, Kind.BINARY, Kind.JSON)
            .map(kind -> Column.neutral(kind.name(), ValueType.of(kind), true))
            .toList();
    for (int round = 0; round < 20; round++) {
      List<Column> columns = all.subList(0, 1 + round % all.size());
      boolean comma = round % 2 == 0;
      CsvWriter byWords = new CsvWriter(dialect, dialect.lineEnd(), comma, columns, true);
      CsvWriter byBytes = new CsvWriter(dialect, dialect.lineEnd(), comma, columns, false);
      for (int rows = 1; rows < 150; rows += 1 + rows / 2) {
        RowBatch batch = new RowBatch(columns.size(), rows);
        for (int cell = 0; cell < rows * columns.size(); cell++) {
          Kind kind = columns.get(cell % columns.size()).type().kind();
          batch.addText(random.nextInt(9) == 0 ? null : value(kind));
        }

        assertThat(written(byWords, batch)).isEqualTo(written(byBytes, batch));
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dialects")
  void bothParsersGiveTheSameFieldsLinesAndErrors(String parameters) throws IOException {
    CsvDialect dialect = dialect(parameters);
    CsvRecords.Syntax syntax = new CsvRecords.Syntax(dialect.delimiter(), false, 0);
    for (int round = 0; round < 400; round++) {
      byte[] file = file(dialect, round % 2 == 0);
      long line = 1L + round % 3;
      try (CsvRecords general =
              new CsvRecords(
                  TextInput.decoding(new ByteArrayInputStream(file), UTF_8),
                  dialect,
                  syntax,
                  line);
          ChunkRecords fast =
              new ChunkRecords(
                  new ByteArrayInputStream(file),
                  UTF_8,
                  dialect,
                  syntax,
                  line,
                  1 + random.nextInt(200))) {
        assertThat(parsed(fast, () -> fast.isBlank() + " " + fast.undecodable()))
            .as(new String(file, UTF_8))
            .isEqualTo(parsed(general, () -> general.isBlank() + " " + general.undecodable()));
      }
    }
  }

  @Test
  void theFastParserReadsAWellFormedFileToItsEnd() throws IOException {
    CsvDialect dialect = dialect("format=DEFAULT");
    for (int round = 0; round < 100; round++) {
      Utf8CsvRecords records =
          new Utf8CsvRecords(new ByteArrayInputStream(file(dialect, false)), dialect, ',', 1, 300);
      int count = 0;
      while (records.next() != null) {
        count++;
      }

      assertThat(count).isEqualTo(12);
      assertThat(records.rest()).isEmpty();
    }
  }

  private static CsvDialect dialect(String parameters) {
    return CsvDialect.of(
        new FileParameters(
            Stream.of(parameters.split("&"))
                .map(one -> one.split("=", 2))
                .collect(toMap(one -> one[0], one -> one[1]))),
        false);
  }

  private String value(Kind kind) {
    if (kind == Kind.BOOLEAN) {
      return String.valueOf(random.nextInt(2));
    }
    return kind == Kind.DECIMAL
        ? (random.nextLong() >> random.nextInt(Long.SIZE)) + ".5"
        : random.ints(random.nextInt(5), 0, PIECES.size()).mapToObj(PIECES::get).collect(joining());
  }

  /** Returns 12 records. In a damaged file, stray bytes follow some fields, and the end is cut. */
  private byte[] file(CsvDialect dialect, boolean damaged) {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    String quote = String.valueOf(dialect.quote());
    for (int row = 0; row < 12; row++) {
      for (int left = random.nextInt(5); left > 0; left--) {
        String value = value(Kind.TEXT);
        boolean quoted =
            random.nextInt(4) == 0
                || value.startsWith(quote)
                || value.chars().anyMatch(c -> c == dialect.delimiter() || c == '\r' || c == '\n');
        file.writeBytes(
            (quoted ? quote + value.replace(quote, quote + quote) + quote : value).getBytes(UTF_8));
        if (damaged && random.nextInt(15) == 0) {
          file.writeBytes(
              random.nextBoolean()
                  ? NOT_UTF8[random.nextInt(NOT_UTF8.length)]
                  : value(Kind.TEXT).getBytes(UTF_8));
        }
        file.writeBytes((left > 1 ? String.valueOf(dialect.delimiter()) : "").getBytes(UTF_8));
      }
      file.writeBytes((random.nextBoolean() ? "\n" : "\r\n").getBytes(UTF_8));
    }
    return Arrays.copyOf(file.toByteArray(), file.size() - (damaged ? random.nextInt(5) : 0));
  }

  private static String written(CsvWriter writer, RowBatch batch) {
    try {
      return UTF_8.decode(writer.of(batch)).toString();
    } catch (StoreException refusal) {
      return refusal.reason();
    }
  }

  private static List<String> parsed(RecordFields.Source source, Supplier<String> state)
      throws IOException {
    List<String> seen = new ArrayList<>();
    try {
      for (RecordFields fields = source.next(); fields != null; fields = source.next()) {
        seen.add("line " + fields.line() + " " + state.get());
        for (int index = 0; index < fields.count(); index++) {
          seen.add(fields.form(index) + " " + fields.text(index));
        }
      }
    } catch (StoreException malformed) {
      seen.add(malformed.reason());
    }
    return seen;
  }
}
