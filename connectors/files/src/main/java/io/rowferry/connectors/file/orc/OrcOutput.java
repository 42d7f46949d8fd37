package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.columnar.BlockReader;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.CompressionKind;
import org.apache.orc.MemoryManager;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.apache.orc.impl.MemoryManagerImpl;
import org.apache.orc.impl.PhysicalFsWriter;
import org.apache.orc.impl.WriterImpl;
import org.apache.orc.impl.writer.WriterEncryptionVariant;
import org.apache.orc.storage.ql.exec.vector.ColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** Writes an ORC file to a stream. The file is complete only after {@link #finish}. */
final class OrcOutput implements AutoCloseable {
  /** All writers share a fifth of the heap, and write smaller stripes to stay within it. */
  private static final long POOL = Runtime.getRuntime().maxMemory() / 5;

  private static final MemoryManager MEMORY = new MemoryManagerImpl(POOL);
  private static final long STRIPE_BYTES = Math.min(64 << 20, POOL / 2);
  private static final AtomicLong WRITER_COUNT = new AtomicLong();

  /** A column's dictionary takes over 100 KB as soon as it has one value. */
  private static final int MAX_DICTIONARY_COLUMNS = 100;

  private static final int MAX_VECTOR_CELLS = 32 << 10;

  /** Not a real path. The memory manager uses it only to tell writers apart. */
  private final Path name = new Path("writer" + WRITER_COUNT.incrementAndGet());

  private final TypeDescription schema;
  private final OrcFile.WriterOptions options;
  private final Writer writer;

  /** Like a {@link RowStream}, but may throw {@link IOException}. */
  interface Batches {
    @Nullable RowBatch next() throws IOException;
  }

  OrcOutput(OutputStream out, TypeDescription schema, CompressionKind compression)
      throws IOException {
    this.schema = schema;
    Configuration settings = new Configuration(false);
    OrcConf.ROWS_BETWEEN_CHECKS.setLong(settings, 1);
    if (schema.getChildren().size() > MAX_DICTIONARY_COLUMNS) {
      OrcConf.DICTIONARY_KEY_SIZE_THRESHOLD.setDouble(settings, 0);
    }
    options =
        OrcFile.writerOptions(settings)
            .setSchema(schema)
            .compress(compression)
            .stripeSize(STRIPE_BYTES)
            // This must not depend on the heap size, because the parts from all workers must match.
            .bufferSize(
                WriterImpl.getEstimatedBufferSize(16 << 20, schema.getMaximumId() + 1, 64 << 10))
            .enforceBufferSize()
            .blockPadding(false)
            .memory(MEMORY)
            .useUTCTimestamp(true)
            .setProlepticGregorian(true);
    FSDataOutputStream stream =
        new FSDataOutputStream(new BufferedOutputStream(out, 64 << 10), null);
    options.physicalWriter(new PhysicalFsWriter(stream, options, new WriterEncryptionVariant[0]));
    writer = new WriterImpl(null, name, options);
  }

  long write(Batches rows) throws IOException {
    VectorizedRowBatch vectors =
        schema.createRowBatch(
            TypeDescription.RowBatchVersion.USE_DECIMAL64,
            Math.min(
                VectorizedRowBatch.DEFAULT_SIZE,
                MAX_VECTOR_CELLS / schema.getChildren().size() + 1));
    OrcEncoders.Encoder[] encoders = new OrcEncoders.Encoder[vectors.numCols];
    for (int column = 0; column < encoders.length; column++) {
      encoders[column] = OrcEncoders.of(schema.getChildren().get(column), vectors.cols[column]);
    }
    long count = 0;
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      for (int first = 0; first < batch.rows(); first += vectors.getMaxSize()) {
        vectors.reset();
        vectors.size = Math.min(vectors.getMaxSize(), batch.rows() - first);
        for (int column = 0; column < encoders.length; column++) {
          fill(vectors, column, encoders[column], batch, first);
        }
        add(vectors);
      }
      count += batch.rows();
    }
    return count;
  }

  /** Copies stripes unchanged if their settings match this writer's. Otherwise re-encodes them. */
  void append(OrcInput file) throws IOException {
    Reader reader = file.reader();
    boolean compatible =
        reader.getCompressionKind() == options.getCompress()
            && (options.getCompress() == CompressionKind.NONE
                || reader.getCompressionSize() <= options.getBufferSize())
            && reader.getFileVersion() == options.getVersion()
            && reader.getWriterVersion() == options.getWriterVersion()
            && reader.getRowIndexStride() == options.getRowIndexStride()
            && reader.writerUsedProlepticGregorian()
            && file.statistics().size() == reader.getStripes().size();
    for (int number = 0; number < reader.getStripes().size(); number++) {
      StripeInformation stripe = reader.getStripes().get(number);
      if (compatible && stripe.getLength() <= POOL) {
        ByteBuffer bytes =
            BlockReader.decoding(
                "ORC", () -> file.blocks().read(stripe.getOffset(), (int) stripe.getLength()));
        writer.appendStripe(
            bytes.array(),
            bytes.arrayOffset(),
            bytes.remaining(),
            stripe,
            new StripeStatistics[] {file.statistics().get(number)});
      } else {
        reencode(file, number);
      }
    }
    for (String note : reader.getMetadataKeys()) {
      writer.addUserMetadata(note, reader.getMetadataValue(note));
    }
  }

  void finish() throws IOException {
    writer.close();
  }

  @Override
  public void close() throws IOException {
    MEMORY.removeWriter(name);
  }

  /**
   * Converts through cells, because copying the library's vectors loses -0 and the last second of
   * 1969.
   */
  private void reencode(OrcInput file, int stripe) throws IOException {
    try (OrcRows rows =
        new OrcRows(file, stripe, stripe + 1, schema.getFieldNames(), RowBatch.DEFAULT_ROWS)) {
      write(rows::next);
    }
  }

  /**
   * Unwraps failures. The library wraps storage errors, and even OutOfMemoryError, in an
   * IOException.
   */
  private void add(VectorizedRowBatch vectors) throws IOException {
    try {
      writer.addRowBatch(vectors);
    } catch (IOException e) {
      if (e.getCause() instanceof StoreException classified) {
        throw classified;
      }
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e;
    }
  }

  private void fill(
      VectorizedRowBatch vectors,
      int column,
      OrcEncoders.Encoder encoder,
      RowBatch batch,
      int first) {
    ColumnVector vector = vectors.cols[column];
    try {
      for (int row = 0; row < vectors.size; row++) {
        int start = batch.start(first + row, column);
        int length = batch.length(first + row, column);
        if (length < 0) {
          vector.noNulls = false;
          vector.isNull[row] = true;
        } else if (batch.isTyped(first + row, column)) {
          OrcEncoders.setTyped(vector, row, batch.typed(first + row, column));
        } else {
          encoder.set(row, batch.data(), start, start + length);
        }
      }
    } catch (StoreException e) {
      throw StoreException.badRow(e.reason(), schema.getFieldNames().get(column));
    }
  }
}
