package io.rowferry.connectors.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonRowsTest {
  @ParameterizedTest
  @CsvSource({
    "TIMESTAMP, 2024-05-06 07:08:00, 2024-05-06T07:08:00.000",
    "TIMESTAMP, 2024-05-06 07:08:09.1, 2024-05-06T07:08:09.100",
    "TIMESTAMP, 0000-00-00 00:00:00.000000, 0000-00-00T00:00:00.000",
    "INSTANT, 2024-05-06 07:08:09.120, 2024-05-06T07:08:09.120Z",
    "INSTANT, 2024-05-06 07:08:09.000100, 2024-05-06T07:08:09.0001Z",
    "INSTANT, 2024-05-06 07:08:09.123456789, 2024-05-06T07:08:09.123456789Z",
    "INSTANT, 0044-03-15 12:00:00 BC, 0044-03-15 12:00:00 BC",
    "INSTANT, 10000-01-01 00:00:00, 10000-01-01 00:00:00",
    "INSTANT, -infinity, -infinity"
  })
  void aTimestampIsIso8601WithAtLeastMilliseconds(Kind kind, String cell, String expected)
      throws IOException {
    RowBatch batch = new RowBatch(1, 2);
    batch.addText("2000-01-01 00:00:00");
    batch.addText(cell);
    ByteArrayOutputStream out = new ByteArrayOutputStream();

    try (JsonGenerator json = JsonRows.FACTORY.createGenerator(out)) {
      new JsonRows(List.of(Column.neutral("at", ValueType.precise(kind, 9), true)), false)
          .writeCell(json, batch, 1, 0);
    }

    assertThat(out.toString(UTF_8)).isEqualTo('"' + expected + '"');
  }
}
