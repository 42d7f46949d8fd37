package io.rowferry.connectors.file.parquet;

import io.rowferry.connectors.file.StoredFile;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.util.List;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;

/** Writes a Parquet file to a stream. */
final class ParquetOutput implements OutputFile {
  /** The length to which the footer's minimum and maximum string values are truncated. */
  private static final int STATISTICS_LENGTH = 64;

  private final OutputStream out;

  private ParquetOutput(OutputStream out) {
    this.out = out;
  }

  static ParquetFileWriter start(OutputStream out, MessageType schema) throws IOException {
    ParquetFileWriter writer =
        new ParquetFileWriter(
            new ParquetOutput(out),
            schema,
            ParquetFileWriter.Mode.CREATE,
            0,
            0,
            null,
            ParquetProperties.builder().withStatisticsTruncateLength(STATISTICS_LENGTH).build());
    writer.start();
    return writer;
  }

  /** Copies a file's row groups as they are. */
  static void append(ParquetFileWriter writer, StoredFile file, List<BlockMetaData> groups)
      throws IOException {
    try (SeekableByteChannel channel = file.open()) {
      SeekableInputStream in =
          new DelegatingSeekableInputStream(Channels.newInputStream(channel)) {
            @Override
            public long getPos() throws IOException {
              return channel.position();
            }

            @Override
            public void seek(long position) throws IOException {
              channel.position(position);
            }
          };
      writer.appendRowGroups(
          in, groups.stream().filter(group -> group.getRowCount() > 0).toList(), false);
    }
  }

  @Override
  public PositionOutputStream create(long blockSize) {
    return new DelegatingPositionOutputStream(new BufferedOutputStream(out, 64 << 10)) {
      private long position;

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void write(int value) throws IOException {
        super.write(value);
        position++;
      }

      @Override
      public void write(byte[] bytes) throws IOException {
        write(bytes, 0, bytes.length);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        super.write(bytes, offset, length);
        position += length;
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSize) {
    return create(blockSize);
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
