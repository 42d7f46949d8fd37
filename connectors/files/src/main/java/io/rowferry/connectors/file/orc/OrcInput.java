package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.columnar.BlockReader;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.orc.BinaryColumnStatistics;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.InMemoryKeystore;
import org.apache.orc.OrcConf;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StringColumnStatistics;
import org.apache.orc.StripeInformation;
import org.apache.orc.StripeStatistics;
import org.apache.orc.TypeDescription.RowBatchVersion;
import org.apache.orc.impl.SchemaEvolution;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.util.StreamWrapperFileSystem;

/**
 * An ORC file whose footer has been read. It holds no open resources.
 *
 * @param statistics the statistics of each stripe, or empty if the file has none
 */
record OrcInput(Reader reader, BlockReader blocks, List<StripeStatistics> statistics) {
  private static final long SMALL_STRIPE = 16 << 20;
  private static final long BATCH_BYTES = 256 << 10;

  /** Small enough that a series of unusually long values still fits in memory. */
  private static final int LARGE_STRIPE_BATCH_ROWS = 64;

  static OrcInput of(StoredFile file) throws IOException {
    return BlockReader.decoding("ORC", () -> read(file));
  }

  /**
   * Reads the rows of one stripe.
   *
   * @param included which columns to read, indexed by ORC type id
   */
  RecordReader rows(int stripe, boolean[] included) throws IOException {
    StripeInformation info = reader.getStripes().get(stripe);
    blocks.prefetch(info.getOffset(), info.getOffset() + info.getLength());
    return reader.rows(
        reader
            .options()
            .range(info.getOffset(), 1)
            .include(included)
            .dataReader(
                new StripeStreams(
                    blocks, reader.getCompressionKind(), reader.getCompressionSize())));
  }

  /**
   * The library sizes a batch only by its number of rows, so use the stripe's statistics to limit
   * its memory.
   */
  VectorizedRowBatch batchFor(int stripe) {
    long rows = reader.getStripes().get(stripe).getNumberOfRows();
    long bytes = stripe < statistics.size() ? 0 : SMALL_STRIPE + 1;
    if (bytes == 0) {
      for (ColumnStatistics column : statistics.get(stripe).getColumnStatistics()) {
        bytes += Long.BYTES * column.getNumberOfValues();
        bytes += column instanceof StringColumnStatistics text ? text.getSum() : 0;
        bytes += column instanceof BinaryColumnStatistics binary ? binary.getSum() : 0;
      }
    }
    long size =
        bytes <= SMALL_STRIPE
            ? Math.min(rows, VectorizedRowBatch.DEFAULT_SIZE)
            : Math.min(LARGE_STRIPE_BATCH_ROWS, rows * BATCH_BYTES / bytes);
    return reader
        .getSchema()
        .createRowBatch(RowBatchVersion.USE_DECIMAL64, (int) Math.max(1, size));
  }

  private static OrcInput read(StoredFile file) throws IOException {
    BlockReader blocks = new BlockReader(file);
    Configuration settings = new Configuration(false);
    Path name = new Path("file");
    try (Reader reader =
        OrcFile.createReader(
            name,
            OrcFile.readerOptions(settings)
                .filesystem(
                    new StreamWrapperFileSystem(
                        new FSDataInputStream(new FooterStream(blocks)),
                        name,
                        file.size(),
                        settings))
                .maxLength(file.size())
                .setKeyProvider(new InMemoryKeystore())
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true))) {
      // A file that names no calendar uses the Julian one only if the Java library wrote it.
      OrcConf.PROLEPTIC_GREGORIAN_DEFAULT.setBoolean(
          settings,
          reader.getFileTail().getFooter().getWriter()
              != OrcFile.WriterImplementation.ORC_JAVA.getId());
      // Without their keys, encrypted columns would silently read as masked values.
      if (reader.getEncryptionVariants().length > 0) {
        throw StoreException.permanent("Rowferry cannot read ORC files with encrypted columns.");
      }
      if (SchemaEvolution.checkAcidSchema(reader.getSchema())) {
        throw StoreException.permanent(
            "The file holds the changes of a transactional Hive table, not its rows.");
      }
      return new OrcInput(
          reader,
          blocks,
          reader.getStripes().isEmpty() ? List.of() : reader.getVariantStripeStatistics(null));
    }
  }

  /** The Hadoop stream through which the library reads the footer. */
  private static final class FooterStream extends FSInputStream {
    private final BlockReader blocks;
    private long position;

    FooterStream(BlockReader blocks) {
      this.blocks = blocks;
    }

    @Override
    public int read() {
      return blocks.read(position++, 1).get() & 0xff;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
      blocks.read(position, length).get(into, offset, length);
      position += length;
      return length;
    }

    @Override
    public void seek(long to) {
      position = to;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long to) {
      return false;
    }
  }
}
