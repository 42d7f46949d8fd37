package io.rowferry.connectors.file.columnar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.orc.OrcProvider;
import java.io.IOException;
import java.sql.Timestamp;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import org.apache.orc.impl.writer.WriterEncryptionVariant;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.TimestampColumnVector;
import org.junit.jupiter.api.Test;

class OrcTest extends ColumnarContract {
  OrcTest() {
    super(new OrcProvider(), "NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "zstd");
  }

  @Test
  void readsWhatArrowWrote() throws IOException {
    hasArrowsValues(resource("arrow.orc"));
  }

  /**
   * Hive and ReplicaDB write times in the JVM's zone, and dates before 1582 in the Julian calendar.
   */
  @Test
  void aFileInItsWritersZoneAndCalendarShowsTheClockThatWasWritten() throws IOException {
    for (String moment :
        new String[] {"2024-07-01 12:00:00.5", "2024-11-03 00:30:00", "1000-01-01 12:00:00"}) {
      StoredFile file =
          oneValue(
              "timestamp",
              vector -> ((TimestampColumnVector) vector).set(0, Timestamp.valueOf(moment)));
      assertThat(read(file)).containsExactly(moment);
    }
    long julianYear1000 = -354_280;
    assertThat(
            read(
                oneValue("date", vector -> ((LongColumnVector) vector).vector[0] = julianYear1000)))
        .containsExactly("1000-01-01");
  }

  /** Hive leaves one for each empty bucket. */
  @Test
  void aFileOfNoBytesHasNoRows() throws IOException {
    StoredFile empty = storage.add(out -> {});
    assertThat(format.columns(List.of(empty, write(columns(INT), "1")), List.of())).hasSize(1);
    assertThat(values(empty, "c0")).isEmpty();
  }

  @Test
  void aStringThatIsNotTextIsRefused() throws IOException {
    StoredFile file =
        oneValue("string", vector -> ((BytesColumnVector) vector).setVal(0, new byte[] {-1}));
    assertThatThrownBy(() -> read(file)).hasMessage("column v: A string is not UTF-8.");
  }

  private StoredFile oneValue(String type, Consumer<ColumnVector> value) throws IOException {
    TypeDescription schema = TypeDescription.fromString("struct<v:" + type + ">");
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(new Configuration(false)).setSchema(schema);
    return storage.add(
        out -> {
          options.physicalWriter(
              new PhysicalFsWriter(
                  new FSDataOutputStream(out, null), options, new WriterEncryptionVariant[0]));
          try (Writer writer = new WriterImpl(null, new Path("file"), options)) {
            var batch = schema.createRowBatch();
            batch.reset();
            batch.size = 1;
            value.accept(batch.cols[0]);
            writer.addRowBatch(batch);
          }
        });
  }
}
