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
 * An ORC file whose footer has been read. It holds nothing open.
 *
 * @param statistics of each stripe; empty if the file has none
 */
record OrcInput(Reader reader, BlockReader blocks, List<StripeStatistics> statistics) {
  private static final long SMALL_STRIPE = 16 << 20;
  private static final long BATCH_BYTES = 256 << 10;

  /** Few enough that a run of long values among short ones still fits. */
  private static final int CAUTIOUS_ROWS = 64;

  static OrcInput of(StoredFile file) throws IOException {
    return BlockReader.decoding("ORC", () -> read(file));
  }

  /**
   * The rows of one stripe.
   *
   * @param included by the ids of the types
   */
  RecordReader rows(int stripe, boolean[] included) throws IOException {
    StripeInformation place = reader.getStripes().get(stripe);
    blocks.expect(place.getOffset(), place.getOffset() + place.getLength());
    return reader.rows(
        reader
            .options()
            .range(place.getOffset(), 1)
            .include(included)
            .dataReader(
                new StripeStreams(
                    blocks, reader.getCompressionKind(), reader.getCompressionSize())));
  }

  /** The library sizes a batch in rows alone, so the stripe's statistics say how many are safe. */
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
            : Math.min(CAUTIOUS_ROWS, rows * BATCH_BYTES / bytes);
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
                        new FSDataInputStream(new Tail(blocks)), name, file.size(), settings))
                .maxLength(file.size())
                .setKeyProvider(new InMemoryKeystore())
                .useUTCTimestamp(true)
                .convertToProlepticGregorian(true))) {
      // A file that names no calendar is Julian only if Java's library wrote it.
      OrcConf.PROLEPTIC_GREGORIAN_DEFAULT.setBoolean(
          settings,
          reader.getFileTail().getFooter().getWriter()
              != OrcFile.WriterImplementation.ORC_JAVA.getId());
      // Without their keys, such columns would read as masks, with no word of it.
      if (reader.getEncryptionVariants().length > 0) {
        throw StoreException.permanent("ORC with encrypted columns is not read.");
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

  /** What the library reads the footer through. */
  private static final class Tail extends FSInputStream {
    private final BlockReader blocks;
    private long position;

    Tail(BlockReader blocks) {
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
