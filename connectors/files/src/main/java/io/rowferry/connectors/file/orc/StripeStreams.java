package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.file.columnar.BlockReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.orc.CompressionCodec;
import org.apache.orc.CompressionKind;
import org.apache.orc.DataReader;
import org.apache.orc.OrcProto;
import org.apache.orc.StripeInformation;
import org.apache.orc.impl.BufferChunk;
import org.apache.orc.impl.BufferChunkList;
import org.apache.orc.impl.InStream;
import org.apache.orc.impl.OrcCodecPool;
import org.apache.orc.storage.common.io.DiskRangeList;
import org.jspecify.annotations.Nullable;

/**
 * Fetches a stripe's streams one block at a time, on demand. The library's own reader loads the
 * whole stripe, which other writers make 64 MB or larger. These streams cannot seek.
 */
final class StripeStreams implements DataReader {
  private final BlockReader blocks;
  private final CompressionKind compression;
  private final InStream.StreamOptions options = InStream.options();
  private @Nullable CompressionCodec codec;

  StripeStreams(BlockReader blocks, CompressionKind compression, int bufferSize) {
    this.blocks = blocks;
    this.compression = compression;
    codec = OrcCodecPool.getCodec(compression);
    options.withCodec(codec).withBufferSize(bufferSize);
  }

  @Override
  public OrcProto.StripeFooter readStripeFooter(StripeInformation stripe) throws IOException {
    int length = Math.toIntExact(stripe.getFooterLength());
    ByteBuffer footer = blocks.read(stripe.getOffset() + stripe.getLength() - length, length);
    return OrcProto.StripeFooter.parseFrom(
        InStream.createCodedInputStream(
            InStream.create("footer", new BufferChunk(footer, 0), 0, length, options)));
  }

  /**
   * Loads the first block of each range, and links its remaining blocks after it to be loaded on
   * demand.
   */
  @Override
  public BufferChunkList readFileData(BufferChunkList ranges, boolean direct) {
    List<BufferChunk> streams = new ArrayList<>();
    for (DiskRangeList range = ranges.get(); range != null; range = range.next) {
      streams.add((BufferChunk) range);
    }
    long all = streams.stream().mapToLong(BufferChunk::getLength).sum();
    for (BufferChunk stream : streams) {
      int size = BlockReader.sizeFor(stream.getLength(), all);
      stream.setChunk(blocks.read(stream.getOffset(), Math.min(size, stream.getLength())));
      DiskRangeList last = stream;
      for (long at = stream.getOffset() + size; at < stream.getEnd(); at += size) {
        DiskRangeList block = new LaterBlock(at, Math.min(at + size, stream.getEnd()));
        block.next = last.next;
        last.next = block;
        last = block;
      }
    }
    return ranges;
  }

  @Override
  public InStream.StreamOptions getCompressionOptions() {
    return options;
  }

  /**
   * Returns this instance. The library asks for a copy, but each instance serves only one reader.
   */
  @Override
  public StripeStreams clone() {
    return this;
  }

  @Override
  public void close() {
    OrcCodecPool.returnCodec(compression, codec);
    codec = null;
  }

  @Override
  public void open() {}

  @Override
  public boolean isTrackingDiskRanges() {
    return false;
  }

  @Deprecated
  @Override
  public void releaseBuffer(ByteBuffer buffer) {}

  @Override
  public void releaseAllBuffers() {}

  private final class LaterBlock extends DiskRangeList {
    LaterBlock(long start, long end) {
      super(start, end);
    }

    @Override
    public boolean hasData() {
      return true;
    }

    @Override
    public ByteBuffer getData() {
      return blocks.read(getOffset(), getLength());
    }
  }
}
