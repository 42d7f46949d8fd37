package io.rowferry.connectors.file.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.StorageProvider;
import io.rowferry.connectors.file.columnar.StringContent;
import io.rowferry.connectors.file.local.LocalProvider;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Map;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Int96Test {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final String FILE =
      "file:src/test/resources/io/rowferry/connectors/file/columnar/arrow-int96.parquet";

  @ParameterizedTest
  @CsvSource({
    "2024-05-06T07:08:09.123456, 2024-05-06 07:08:09.123456",
    "-5000-01-01T00:00:01, 5001-01-01 00:00:01 BC",
    "+287000-01-01T00:00:00, 287000-01-01 00:00:00",
    "+290000-12-30T23:00:00.000001, 290000-12-30 23:00:00.000001",
    "+294247-01-10T04:00:54.775807, 294247-01-10 04:00:54.775807"
  })
  void everyYearThatSparkWritesIsRead(LocalDateTime moment, String cell) throws IOException {
    // Spark's own arithmetic, which overflows after the year 287564.
    long micros =
        moment.toEpochSecond(ZoneOffset.UTC) * 1_000_000 + moment.get(ChronoField.MICRO_OF_SECOND);
    long julian = micros + 2_440_588 * MICROS_PER_DAY;
    ByteBuffer value = ByteBuffer.allocate(12).order(ByteOrder.LITTLE_ENDIAN);
    value.putLong(julian % MICROS_PER_DAY * 1000).putInt((int) (julian / MICROS_PER_DAY));
    StorageProvider.Opened file =
        new LocalProvider().open(new StoreAddress(FILE, null, null, Map.of()));
    RowBatch batch = new RowBatch(1, 1);

    new ParquetDecoder(
            Types.required(PrimitiveTypeName.INT96).named("at"),
            StringContent.TEXT,
            ParquetFooter.of(file.storage().find(file.path()).orElseThrow()),
            batch)
        .addBinary(Binary.fromConstantByteArray(value.array()));

    assertThat(batch.text(0, 0)).isEqualTo(cell);
  }
}
