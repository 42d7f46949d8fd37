package io.rowferry.connectors.file.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.parquet.ParquetProvider;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetTest extends ColumnarContract {
  ParquetTest() {
    super(new ParquetProvider(), "none", "snappy", "gzip", "ZSTD", "lz4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"arrow-brotli.parquet", "arrow-int96.parquet"})
  void readsWhatArrowWrote(String name) throws IOException {
    StoredFile file = resource(name);
    hasArrowsValues(file);
    assertThat(values(file, "unsigned")).containsExactly("18446744073709551615", "0", "-");
    assertThat(values(file, "half"))
        .containsExactly("65504.0", "-5.960464477539063E-8", "Infinity");
    assertThat(values(file, "time")).containsExactly("23:59:59.999", "00:00:00", "-");
    assertThat(values(file, "nothing")).containsExactly("-", "-", "-");
  }

  @Test
  void aDateBeyondNanosecondsIsRefusedWithItsCure() throws IOException {
    ValueType precise = ValueType.precise(Kind.TIMESTAMP, 7);
    assertThatThrownBy(() -> write(columns(precise), "9999-12-31 00:00:00"))
        .hasMessageContainingAll("1677 to 2262", "parquet.timeUnit=micros");
    choose("timeUnit", "micros");
    assertThat(read(write(columns(precise), "9999-12-31 00:00:00")))
        .containsExactly("9999-12-31 00:00:00");
    choose("timeUnit", "millis");
    assertThat(read(write(columns(ValueType.precise(Kind.TIME, 3)), "07:08:09.123")))
        .containsExactly("07:08:09.123");
  }

  @Test
  void anotherReaderFindsTheRowGroupsBehindAnEmptyPart(@TempDir Path folder) throws Exception {
    List<Column> columns = columns(INT, TEXT);
    List<StoredFile> parts =
        List.of(
            write(columns),
            write(columns, "1|same", "2|same", "3|same"),
            write(columns, "4|other"));
    StoredFile joined = storage.find(format.join(null, parts, columns, "joined")).orElseThrow();
    Path file = Files.write(folder.resolve("t.parquet"), storage.bytes(joined));
    Properties offline = new Properties();
    offline.setProperty("autoinstall_known_extensions", "false");
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:", offline);
        Statement statement = duck.createStatement();
        ResultSet result =
            statement.executeQuery(
                "SELECT string_agg(c0 || c1, ' ' ORDER BY c0) FROM '" + file + "'")) {
      assertThat(result.next()).isTrue();
      assertThat(result.getString(1)).isEqualTo("1same 2same 3same 4other");
    }
  }

  @Test
  void aFlippedBitFailsItsPagesChecksum() throws IOException {
    choose("compression", "none");
    StoredFile file = write(columns(TEXT), "precious");
    byte[] bytes = storage.bytes(file);
    bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("precious")] ^= 1;
    assertThatThrownBy(() -> read(file)).hasMessageContaining("fails its checksum");
  }

  @Test
  void anEarlyDateInSparksLegacyCalendarIsRefused() throws IOException {
    StoredFile file = resource("arrow-spark.parquet");
    assertThat(values(file, "money")).contains("12.30");
    assertThatThrownBy(() -> values(file, "day"))
        .hasMessageContainingAll("column day", "legacy calendar");
  }
}
