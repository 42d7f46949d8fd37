package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests each CSV parameter, for reading and for writing where it applies to both. */
class CsvParametersTest {
  private static final Column[] COLUMNS = {
    TextFile.column("n", Kind.DECIMAL), TextFile.column("s", Kind.TEXT)
  };

  private final Path path;

  CsvParametersTest(@TempDir Path folder) {
    path = folder.resolve("t.csv");
  }

  static Stream<Arguments> writesAndReadsBack() {
    String usual = "n,s\r\n1.5,\"a,b\"\r\n2,\r\n";
    String unix = usual.replace("\r", "");
    String tabs = "n\ts\r\n1.5\ta,b\r\n2\t\r\n";
    String escaped = "n\ts\n1.5\ta,b\n2\t\\N\n";
    String quoted = "\"n\",\"s\"\r\n\"1.5\",\"a,b\"\r\n\"2\",\r\n";
    return Stream.of(
        Arguments.of("format=DEFAULT", usual),
        Arguments.of("format=excel", usual),
        Arguments.of("format=RFC4180", usual),
        Arguments.of("format=MONGODB_CSV", usual),
        Arguments.of("format=MONGO_CSV", usual),
        Arguments.of("format=MONGODB_TSV", tabs),
        Arguments.of("format=TDF", tabs),
        Arguments.of("format=INFORMIX_UNLOAD", "n|s\n1.5|a,b\n2|\n"),
        Arguments.of("format=INFORMIX_UNLOAD_CSV", unix),
        Arguments.of("format=MYSQL", escaped),
        Arguments.of("format=POSTGRESQL_TEXT", escaped),
        Arguments.of("format=POSTGRESQL_CSV", quoted.replace("\r", "")),
        Arguments.of("format=ORACLE", unix.replace("2,", "2,\\N")),
        Arguments.of("format.delimiter=\\t", tabs),
        Arguments.of("format.delimiter=¦", tabs.replace('\t', '¦')),
        Arguments.of("format.quote='", usual.replace('"', '\'')),
        Arguments.of("format.escape=\\ format.quoteMode=NONE", "n,s\r\n1.5,a\\,b\r\n2,\r\n"),
        Arguments.of("format.recordSeparator=\n", unix),
        Arguments.of("format.recordSeparator=LF", unix),
        Arguments.of("format.nullString=NA", usual.replace("2,", "2,NA")),
        Arguments.of(
            "format.quoteMode=ALL format.nullString=NA", quoted.replace("\"2\",", "\"2\",\"NA\"")),
        Arguments.of("format.quoteMode=ALL_NON_NULL", quoted),
        Arguments.of("format.quoteMode=NON_NUMERIC", usual.replace("n,s", "\"n\",\"s\"")),
        Arguments.of("format.quoteMode=MINIMAL", usual),
        Arguments.of("format.firstRecordAsHeader=false", usual.substring(5)),
        Arguments.of("format.byteOrderMark=true", "\ufeff" + usual),
        Arguments.of("format.delimiter=; format.decimalSeparator=,", "n;s\r\n1,5;a,b\r\n2;\r\n"));
  }

  @ParameterizedTest
  @MethodSource
  void writesAndReadsBack(String parameters, String text) throws IOException {
    TextFile file = TextFile.at(path, parameters.split(" ")).like(COLUMNS);
    assertThat(file.write(List.of(List.of("1.5", "a,b"), List.of("2", TextFile.NULL))))
        .asString(UTF_8)
        .isEqualTo(text);
    assertThat(file.lines()).containsExactly("n|s", "1.5|a,b", "2|<null>");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "format.trim=false",
        "format=MYSQL",
        "format=ORACLE",
        "format=TDF",
        "format=INFORMIX_UNLOAD",
        "format=POSTGRESQL_CSV",
        "format.nullString=N format.quote=þ format.delimiter=¦",
        "format.firstRecordAsHeader=false",
        "format.spreadsheetSafe=true",
        "format.encoding=UTF-16"
      })
  void anyTextComesBackHoweverTheFileIsCut(String parameters) throws IOException {
    Random random = new Random(parameters.hashCode());
    List<String> bits =
        List.of(
            "\"",
            ",",
            ";",
            "|",
            "\t",
            "\r",
            "\n",
            " ",
            "\\",
            "N",
            "n",
            "'",
            "=",
            "þ",
            "¦",
            "😀",
            "long enough");
    for (int width = 1; width <= 3; width++) {
      List<List<String>> rows = new ArrayList<>();
      for (int row = 0; row < 400; row++) {
        rows.add(
            random
                .ints(width, -1, 4)
                .mapToObj(
                    length ->
                        length < 0
                            ? TextFile.NULL
                            : random
                                .ints(length, 0, bits.size())
                                .mapToObj(bits::get)
                                .collect(joining()))
                .toList());
      }
      TextFile file =
          TextFile.at(path, parameters.split(" "))
              .like(
                  IntStream.range(0, width)
                      .mapToObj(i -> TextFile.column("c;" + i, Kind.TEXT))
                      .toArray(Column[]::new));
      file.write(rows);
      assertThat(file.chunks(15).stream().flatMap(List::stream).toList()).isEqualTo(rows);
    }
  }

  @Test
  void aCutFollowsQuotesAndKeepsTheLinesNumbers() throws IOException {
    List<List<List<String>>> chunks =
        TextFile.at(path, "format.skipLines=1")
            .like(COLUMNS)
            .holding("\ufeff\"A title\nn,s\r\n1,5\" nail\r\n2,\"a\n\"\"\n3,b\"\nx,c\n")
            .chunks(1);
    assertThat(chunks)
        .containsExactly(
            List.of(List.of("1", "5\" nail")),
            List.of(List.of("2", "a\n\"\n3,b")),
            List.of(List.of("x is not a number (line 7 of t.csv)", "c")));
  }

  static Stream<Arguments> reads() {
    return Stream.of(
        Arguments.of("format.trim=true", "a,b\n x ,\" y \"", "x|y"),
        Arguments.of("format.ignoreSurroundingSpaces=true", "a,b\n x , \" y \" ", "x| y "),
        Arguments.of("format.ignoreEmptyLines=true", "a\nx\n\n", "x"),
        Arguments.of("format.ignoreEmptyLines=false", "a,b\n,\n", "<null>|<null>"),
        Arguments.of("format.escape=\\", "a,b\n\"x\\\"y\",C:\\data\\\\\\t", "x\"y|C:\\data\\\t"),
        Arguments.of("format.nullString=NA", "a,b,c\nNA,\"NA\",", "<null>|NA|"),
        Arguments.of("format.skipLines=2", "x,y\nz,w\na,b\n1,2", "1|2"),
        Arguments.of("format.dateOrder=MDY", "a\n01/02/2024", "2024-01-02"),
        Arguments.of("format.dateOrder=dmy", "a\n01/02/2024", "2024-02-01"),
        Arguments.of("format.inferTypes=false", "a,b\n01/02/2024,TRUE", "01/02/2024|TRUE"),
        Arguments.of("columns.types=varchar, INTEGER,BOOLEAN", "a,b,c\nTRUE,007,y", "TRUE|7|1"),
        Arguments.of(
            "columns.types=SMALLINT",
            "a\n32768",
            "32768 is not a whole number of 16 bits (line 2 of t.csv)"));
  }

  @ParameterizedTest
  @MethodSource
  void reads(String parameter, String text, String row) throws IOException {
    assertThat(TextFile.at(path, parameter).holding(text).lines()).hasSize(2).endsWith(row);
  }

  @Test
  void eachDeclaredTypeIsKnown() throws IOException {
    String types =
        "VARCHAR,CHAR,LONGVARCHAR,INTEGER,BIGINT,TINYINT,SMALLINT,NUMERIC,DECIMAL,DOUBLE,FLOAT,DATE,TIMESTAMP,TIME,BOOLEAN";
    assertThat(
            TextFile.at(path, "columns.types=" + types).holding(types).columns().stream()
                .map(Column::nativeType)
                .collect(joining(" ")))
        .isEqualTo(
            "text text text integer integer integer integer decimal decimal float float date timestamp time boolean");
  }

  @Test
  void spreadsheetSafeTextIsNoFormulaAndNumbersStayNumbers() throws IOException {
    assertThat(
            TextFile.at(path, "format.spreadsheetSafe=true", "format.recordSeparator=LF")
                .like(COLUMNS[0], TextFile.column("@s", Kind.TEXT))
                .write(List.of(List.of("-1", "=1+1"), List.of("2", "a;=b"), List.of("3", "'tis"))))
        .asString(UTF_8)
        .isEqualTo("n,'@s\n-1,'=1+1\n2,\"a;=b\"\n3,'tis\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
          format.quoteMode=NONE > a,b > Column s: a value holds the delimiter
          format.quoteMode=NONE > '' > Column s: '' would read as NULL
          format.quoteMode=ALL format.nullString=NA > NA > Column s: 'NA' would read as NULL
          format.encoding=windows-1252 > Ω > Ω (U+03A9), which windows-1252 lacks
          """)
  void aValueThatCouldNotBeReadBackIsRefused(String parameters, String value, String message) {
    TextFile file = TextFile.at(path, parameters.split(" ")).like(COLUMNS);
    assertThatThrownBy(() -> file.write(List.of(List.of("1", value))))
        .hasMessageContaining(message);
    assertThat(path).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "format=XLS",
        "format.delimiter=;;",
        "format.delimiter=\"",
        "format.delimeter=;",
        "format.quote=''",
        "format.escape=a",
        "format.recordSeparator=windows",
        "format.nullString=a,b",
        "format.quoteMode=SOME",
        "format.firstRecordAsHeader=yes",
        "format.ignoreEmptyLines=1",
        "format.ignoreSurroundingSpaces=on",
        "format.trim=both",
        "format.skipLines=-1",
        "format.skipLines=9",
        "format.encoding=ansi",
        "format.dateOrder=YMD",
        "format.decimalSeparator=;",
        "columns.types=INTEGER,STRING",
        "columns.types=INTEGER",
        "compression=zip",
        "compression=gzip"
      })
  void aWrongValueGetsAMessageThatNamesItsParameter(String parameter) throws IOException {
    assertThatThrownBy(TextFile.at(path, parameter).holding("a,b\n1,2\n")::lines)
        .isInstanceOf(StoreException.class)
        .hasMessageContaining(parameter.substring(0, parameter.indexOf('=')));
  }
}
