package io.rowferry.connectors.file.parquet;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.StoredFile;
import io.rowferry.connectors.file.columnar.BlockReader;
import io.rowferry.connectors.file.columnar.RowAssembler;
import java.io.IOException;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a range of row groups. */
final class ParquetRows implements FileFormat.Rows {
  private final ParquetFooter footer;
  private final Iterator<BlockMetaData> groups;
  private final List<String> names;
  private final BlockReader blocks;
  private final RowBatch batch;
  private @Nullable RowAssembler assembler;
  private long rowsLeft;

  ParquetRows(StoredFile file, int first, int end, List<String> names, int batchRows)
      throws IOException {
    this.names = names;
    footer = ParquetFooter.of(file);
    groups = footer.groups().stream().limit(end).skip(first).toList().iterator();
    blocks = new BlockReader(file);
    batch = new RowBatch(names.size(), batchRows);
  }

  @Override
  public @Nullable RowBatch next() throws IOException {
    return BlockReader.decoding("Parquet", this::fill) ? batch : null;
  }

  @Override
  public void close() {}

  private boolean fill() throws IOException {
    batch.clear();
    while (!batch.isFull() && (rowsLeft > 0 || groups.hasNext())) {
      if (rowsLeft == 0) {
        assembler = null;
        begin(groups.next());
      } else {
        requireNonNull(assembler).add(batch, 0);
        rowsLeft--;
      }
    }
    return batch.rows() > 0;
  }

  private void begin(BlockMetaData group) {
    rowsLeft = group.getRowCount();
    if (rowsLeft == 0) {
      return;
    }
    Map<ColumnPath, ColumnChunkMetaData> chunks = new HashMap<>();
    long start = Long.MAX_VALUE;
    long end = 0;
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      if (names.contains(chunk.getPath().toArray()[0])) {
        chunks.put(chunk.getPath(), chunk);
        start = Math.min(start, chunk.getStartingPos());
        end = Math.max(end, chunk.getStartingPos() + chunk.getTotalSize());
      }
    }
    if (start < end) {
      blocks.prefetch(start, end);
    }
    long bytes = chunks.values().stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
    PageReadStore pages =
        new PageReadStore() {
          @Override
          public PageReader getPageReader(ColumnDescriptor column) {
            return new ColumnPageReader(
                blocks, requireNonNull(chunks.get(ColumnPath.get(column.getPath()))), bytes);
          }

          @Override
          public long getRowCount() {
            return group.getRowCount();
          }
        };
    assembler = new RowAssembler(names, name -> cells(name, pages));
  }

  private RowAssembler.@Nullable Cells cells(String name, PageReadStore pages) {
    if (!footer.schema().containsField(name)) {
      return null;
    }
    Type field = footer.schema().getType(name);
    if (!ParquetTypes.isPlain(field)) {
      return new NestedColumnReader(field, footer, pages);
    }
    ColumnDescriptor column = footer.schema().getColumnDescription(new String[] {name});
    ColumnReader reader =
        new ColumnReaderImpl(
            column,
            pages.getPageReader(column),
            new ParquetDecoder(field.asPrimitiveType(), footer.form(name), footer, batch),
            writerVersion());
    int present = column.getMaxDefinitionLevel();
    return (into, row) -> {
      if (reader.getCurrentDefinitionLevel() == present) {
        reader.writeCurrentValueToConverter();
      } else {
        into.addNull();
      }
      reader.consume();
    };
  }

  /** The library uses the writer's version to work around bugs in its own older releases. */
  private VersionParser.@Nullable ParsedVersion writerVersion() {
    try {
      return VersionParser.parse(footer.createdBy());
    } catch (VersionParser.VersionParseException e) {
      return null;
    }
  }
}
