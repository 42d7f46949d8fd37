package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.CellParser;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.file.parquet.ParquetDataFile;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes rows as new data files of a table, with each partition in files of its own. */
record DataFileWriter(IcebergTable table, String owner) {
  /** A file ends after this many bytes of cells. It is usually several times smaller. */
  private static final long MAX_CELL_BYTES = 512 << 20;

  private static final int MAX_ROWS = 1 << 24;

  List<DataFile> write(List<NestedField> fields, RowStream rows) {
    table.checkWritable();
    PartitionSpec spec = table.metadata().spec();
    RowStream checked = refusingEndOfDay(fields, rows);
    List<DataFile> files = new ArrayList<>();
    if (spec.isUnpartitioned()) {
      writePartition(fields, checked, new PartitionKey(spec, table.schema()), files);
    } else {
      try (PartitionSpool spool = new PartitionSpool(table, fields)) {
        spool.addAll(checked);
        spool.forEach((partition, its) -> writePartition(fields, its, partition, files));
      }
    }
    return files;
  }

  /** Writes one Parquet file, and returns its size and its statistics. */
  WrittenFile writeFile(String location, List<NestedField> fields, RowStream rows) {
    MessageType schema = IcebergTypes.parquetSchema(fields);
    List<BlockMetaData> groups = new ArrayList<>();
    long size =
        table
            .io()
            .write(
                location, out -> groups.addAll(ParquetDataFile.write(out, schema, codec(), rows)));
    return new WrittenFile(size, fields, groups);
  }

  private void writePartition(
      List<NestedField> fields, RowStream rows, PartitionKey partition, List<DataFile> files) {
    for (RowBatch first = nextWithRows(rows); first != null; first = nextWithRows(rows)) {
      String location = table.newFile(owner, ".parquet");
      OneFile part = new OneFile(first, rows);
      WrittenFile written = writeFile(location, fields, part);
      DataFiles.Builder file =
          DataFiles.builder(table.metadata().spec())
              .withPath(location)
              .withFormat(org.apache.iceberg.FileFormat.PARQUET)
              .withFileSizeInBytes(written.size())
              .withSplitOffsets(
                  written.groups().stream().map(BlockMetaData::getStartingPos).toList())
              .withMetrics(written.metrics());
      files.add(
          (table.metadata().spec().fields().isEmpty() ? file : file.withPartition(partition))
              .build());
      if (part.ended) {
        return;
      }
    }
  }

  private CompressionCodecName codec() {
    return switch (table
        .metadata()
        .property(TableProperties.PARQUET_COMPRESSION, "")
        .toLowerCase(Locale.ROOT)) {
      case "uncompressed" -> CompressionCodecName.UNCOMPRESSED;
      case "snappy" -> CompressionCodecName.SNAPPY;
      case "gzip" -> CompressionCodecName.GZIP;
      default -> CompressionCodecName.ZSTD;
    };
  }

  private static @Nullable RowBatch nextWithRows(RowStream rows) {
    RowBatch batch = rows.next();
    while (batch != null && batch.rows() == 0) {
      batch = rows.next();
    }
    return batch;
  }

  /**
   * PostgreSQL has the time 24:00:00, which other readers of Iceberg refuse or take for midnight.
   */
  private static RowStream refusingEndOfDay(List<NestedField> fields, RowStream rows) {
    int[] times =
        IntStream.range(0, fields.size())
            .filter(i -> fields.get(i).type().typeId() == Type.TypeID.TIME)
            .toArray();
    return () -> {
      RowBatch batch = rows.next();
      for (int column : times) {
        for (int row = 0; batch != null && row < batch.rows(); row++) {
          if (!batch.isNull(row, column)
              && !batch.isTyped(row, column)
              && CellParser.second(batch.data(), batch.start(row, column))
                  >= Duration.ofDays(1).toSeconds()) {
            throw StoreException.badRow(
                "Iceberg's times end before 24:00:00.", fields.get(column).name());
          }
        }
      }
      return batch;
    };
  }

  /** The batches that go into one file. */
  private static final class OneFile implements RowStream {
    private final RowStream rest;
    private @Nullable RowBatch first;
    private long bytes;
    private long rows;
    private boolean ended;

    OneFile(RowBatch first, RowStream rest) {
      this.first = first;
      this.rest = rest;
    }

    @Override
    public @Nullable RowBatch next() {
      if (ended || bytes >= MAX_CELL_BYTES || rows >= MAX_ROWS) {
        return null;
      }
      RowBatch batch = first == null ? rest.next() : first;
      first = null;
      ended = batch == null;
      if (batch != null) {
        bytes += batch.sizeInBytes();
        rows += batch.rows();
      }
      return batch;
    }
  }
}
