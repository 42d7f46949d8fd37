package io.rowferry.connectors.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests CSV files as spreadsheets and other programs really save them. */
class SavedCsvTest {
  private static final String CLEAN =
      """
      id,name,amount,day,ok
      1,Zoë,1234.50,2024-05-06,true
      2,"a, b",-7.25,2024-12-31,false
      """;

  private final Path path;

  SavedCsvTest(@TempDir Path folder) {
    path = folder.resolve("t.csv");
  }

  static Stream<String> sameTable() {
    return Stream.of(
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.strip(),
        "\n" + CLEAN.replace("\n2", "\n\n  \n2") + ",,,,\n\n",
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("true", "TRUE").replace("id,name", "id ,name "),
        CLEAN.replaceAll(",(?! )", ", "),
        CLEAN.replaceAll(",(?! )", "\t"),
        CLEAN.replaceAll(",(?! )", "|"),
        CLEAN.replaceAll("\"a, b\"|([^,\n]+)", "\"$0\"").replace("\"\"", "\""),
        "sep=~\n" + CLEAN.replaceAll(",(?! )", "~"),
        "Sales report\n\n" + CLEAN,
        "# Exported: 2025-01-01\n# By: Ann\n" + CLEAN,
        "Sales report,,,,\n" + CLEAN,
        "Exported by,Ann,,,\nOn,2025-01-01,,,\n,,,,\n" + CLEAN,
        CLEAN.replace("1234.50", "\"1,234.50\"").replace("-7", "\u22127"),
        CLEAN.replace("2024-05-06", "06/05/2024").replace("2024-12-31", "31/12/2024"),
        CLEAN.replace("2024-05-06", "5/6/2024").replace("2024-12-31", "12/31/2024"),
        CLEAN.replace("2024-05-06", "6 May 2024").replace("2024-12-31", "2024/12/31"),
        CLEAN.replace("2024-05-06", "\"May 6, 2024\"").replace("2024-12-31", "31-DEC-2024"),
        "id;name;amount;day;ok\n1;Zoë;1.234,50;06.05.2024;true\n2;a, b;-7,25;31.12.2024;false\n");
  }

  @ParameterizedTest
  @MethodSource
  void sameTable(String text) throws IOException {
    TextFile file = TextFile.at(path).holding(text);
    List<String> lines =
        List.of("id|name|amount|day|ok", "1|Zoë|1234.50|2024-05-06|1", "2|a, b|-7.25|2024-12-31|0");
    assertThat(file.lines()).isEqualTo(lines);
    assertThat(file.like(file.columns().toArray(Column[]::new)).lines()).isEqualTo(lines);
    assertThat(file.columns().stream().map(column -> column.type().kind()))
        .containsExactly(Kind.INTEGER, Kind.TEXT, Kind.DECIMAL, Kind.DATE, Kind.BOOLEAN);
  }

  @Test
  void quotesKeepDelimitersQuotesLineBreaksAndEmptyStrings() throws IOException {
    assertThat(
            TextFile.at(path)
                .holding(
                    "k,v\r\n\"x,y\",\"{\"\"p\"\": [1, 2]}\"\r\n\"up\r\n\"\"\ndown\",\"\"\r\n5\" nail,\r\n")
                .lines())
        .containsExactly("k|v", "x,y|{\"p\": [1, 2]}", "up\r\n\"\ndown|", "5\" nail|<null>");
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of("", "t.csv: The file is empty"),
        Arguments.of(
            "a,b\n1,2\n3\n", "Line 3 has 1 field, but the header has 2: column b is missing"),
        Arguments.of(
            "a,b\n\"1\n\",2\n3,4,\n",
            "Line 4 has 3 fields, but the header has 2: there is more after column b"),
        Arguments.of("a,b\n1,\"open\n2,x\n", "Line 2, field 2: a quote is never closed"),
        Arguments.of("a,b\n1,\"x\"y\n", "Line 2, field 2: text follows the closing quote"),
        Arguments.of("a,b,a\n1,2,3\n", "names two columns a"),
        Arguments.of("1,x\n2,y\n", "format.firstRecordAsHeader=false"),
        Arguments.of("Report\na;b\n1;2\n3;4\n", "format.skipLines"),
        Arguments.of(
            "Who,,What,\na,b,c,d\n1,2,3,4\n", "Line 2 has a value in field 2, which has no name"),
        Arguments.of("a;b, c\n1;2,5\n", "separated by ',' or by ';'"),
        Arguments.of(
            "id,n\n1,5\n2,6\nTotal,11\n", "Line 4, column id: this looks like a row of totals"),
        Arguments.of(
            "id,d\n1,03/03/2024\n2,01/02/2024\n",
            "Line 3 of t.csv, column d: '01/02/2024' may have its day or its month first; give the parameter format.dateOrder"));
  }

  @ParameterizedTest
  @MethodSource
  void refused(String text, String message) throws IOException {
    assertThatThrownBy(TextFile.at(path).holding(text)::lines).hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
          1 -9223372036854775808 > INTEGER 64
          1 9223372036854775808 > DECIMAL 19
          1.5 2.25 3 > DECIMAL 15
          1.10 1.1 > DECIMAL 0
          0.30000000000000004 0.5 > FLOAT 64
          1.5e3 NaN > FLOAT 64
          1.00000000000000000001e3 > DECIMAL 0
          0 -0 > FLOAT 64
          2024-02-29 2024-05-06T07:08:09.5 > TIMESTAMP 6
          2024-05-06T07:08:09Z 2024-05-06T07:08:09+02:00 > INSTANT 6
          07:08:09 > TIME 6
          00000000-0000-4000-8000-00000000000a > UUID 0
          1 007 > TEXT 0
          1 +49 > TEXT 0
          1 12E3 > TEXT 0
          1 "" > TEXT 0
          "1" "" > INTEGER 64
          1. > TEXT 0
          NaN > TEXT 0
          "1,234" > TEXT 0
          "1,2" > TEXT 0
          192.168.100.200 > TEXT 0
          2024.1.5 > TEXT 0
          2023-02-29 > TEXT 0
          01/02/24 > TEXT 0
          13/01/2024 01/13/2024 > TEXT 0
          2024-05-06T07:08:09Z 2024-05-06T07:08:09 > TEXT 0
          2024-05-06T07:08:09.1234567 > TEXT 0
          true yes > TEXT 0
          """)
  void aTypeIsInferredOnlyIfItLosesNothing(String values, String type) throws IOException {
    ValueType inferred =
        TextFile.at(path).holding("v\n" + values.replace(' ', '\n')).columns().get(0).type();
    assertThat(inferred.kind() + " " + inferred.precision()).isEqualTo(type);
  }

  @Test
  void theLastRowCountsForTheType() throws IOException {
    TextFile file = TextFile.at(path).holding("v\n" + "1\n".repeat(5000) + "007\n");
    assertThat(file.lines()).endsWith("1", "007");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '>',
      textBlock =
          """
          INTEGER > " 007 " > 7
          INTEGER > "" > '<null>'
          INTEGER > five > five is not a number (line 2 of t.csv)
          DECIMAL > 1.5E+3 > 1500
          DECIMAL > "12,5" > 12.5
          DECIMAL > (5) > (5) is not a number (line 2 of t.csv)
          FLOAT > 0.10000000000000001 > 0.10000000000000001
          FLOAT > 9007199254740993 > 9007199254740993 would be rounded in 64-bit floating point (line 2 of t.csv)
          FLOAT > -inf > -Infinity
          BOOLEAN > No > 0
          DATE > 2024-05-06 00:00 > 2024-05-06
          DATE > 2024-05-06 07:00 > 2024-05-06 07:00 has a time of day, which the column does not keep (line 2 of t.csv)
          DATE > 2023-02-29 > 2023-02-29 is not a valid date (line 2 of t.csv)
          TIMESTAMP > 12/31/2024 12:05 AM > 2024-12-31 00:05:00
          TIMESTAMP > 2024-05-06 07:08+02 > 2024-05-06 07:08+02 has a time zone, which the column does not keep (line 2 of t.csv)
          INSTANT > 2024-05-06T01:08:09.50+0230 > 2024-05-05 22:38:09.5
          TIME > 7:08 pm > 19:08:00
          UUID > {00000000-0000-4000-8000-00000000000A} > 00000000-0000-4000-8000-00000000000a
          BINARY > \\x4142 > AB
          """)
  void aGivenTypeReadsEachFormatThatHasOneMeaning(Kind kind, String field, String cell)
      throws IOException {
    assertThat(TextFile.at(path).holding("V\n" + field).like(TextFile.column("v", kind)).lines())
        .containsExactly("V", cell);
  }

  @Test
  void aNumberWithTwoMeaningsIsSettledByTheOthersOrRefused() throws IOException {
    Column[] numbers = {TextFile.column("a", Kind.DECIMAL), TextFile.column("b", Kind.DECIMAL)};
    TextFile file = TextFile.at(path).like(numbers);
    assertThat(file.holding("a;b\n1.234;0,5\n").lines()).endsWith("1234|0.5");
    assertThat(file.holding("a;b\n" + "1.234;1\n".repeat(1500) + "0.5;1").lines())
        .contains("1.234|1");
    assertThat(file.holding("a;b\n" + "1;1\n".repeat(1500) + "1.000;1").lines())
        .last()
        .asString()
        .contains("format.decimalSeparator", "line 1502");
    assertThatThrownBy(file.holding("a;b\n007;1\n1.234;1\n")::lines)
        .hasMessageContainingAll("Line 3", "column a", "format.decimalSeparator");
    assertThat(TextFile.at(path, "format.decimalSeparator=comma").like(numbers).lines())
        .endsWith("1234|1");
  }

  @Test
  void theMarkOrTheParameterGivesTheEncoding() throws IOException {
    Files.writeString(path, "\ufeffa,b\r\n1,x\r\n2,Zoë\r\n", UTF_16LE);
    assertThat(TextFile.at(path).lines()).containsExactly("a|b", "1|x", "2|Zoë");
    Files.writeString(path, "a,b\n1,x\n2,Zoë\n", ISO_8859_1);
    assertThatThrownBy(TextFile.at(path)::lines)
        .hasMessageContainingAll("Line 3, column b, is not UTF-8", "format.encoding");
    assertThat(TextFile.at(path, "format.encoding=windows-1252").lines()).endsWith("2|Zoë");
    Files.writeString(path, "a,b\n1,x\n", UTF_16LE);
    assertThatThrownBy(TextFile.at(path)::lines).hasMessageContaining("format.encoding");
  }

  @Test
  void aGzipFileThatIsCutShortIsRefused() throws IOException {
    TextFile file =
        TextFile.at(path.resolveSibling("t.CSV.gz")).like(TextFile.column("v", Kind.TEXT));
    byte[] bytes = file.write(List.of(List.of("a"), List.of("b")));
    assertThat(file.lines()).containsExactly("v", "a", "b");
    for (int lost : new int[] {1, 9, 20}) {
      Files.write(file.path(), Arrays.copyOf(bytes, bytes.length - lost));
      assertThatThrownBy(file::lines).hasMessageContaining("damaged");
    }
  }
}
