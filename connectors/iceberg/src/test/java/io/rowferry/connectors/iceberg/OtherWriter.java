package io.rowferry.connectors.iceberg;

import io.rowferry.connectors.batch.RowStream;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.expressions.Expressions;

/** Changes the table {@code t} through Iceberg's own API. Each row has bars between its cells. */
final class OtherWriter {
  private OtherWriter() {}

  /** A data file under a name that is not Rowferry's. */
  static DataFile file(TestWarehouse lake, String... rows) {
    IcebergTable table = lake.open().load(TestWarehouse.T);
    String location = table.dataFolder() + "/" + UUID.randomUUID() + ".parquet";
    WrittenFile written =
        new DataFileWriter(table, "")
            .writeFile(
                location, table.schema().columns(), RowStream.of(IcebergEditsTest.batch(rows)));
    return DataFiles.builder(table.metadata().spec())
        .withPath(location)
        .withFileSizeInBytes(written.size())
        .withRecordCount(rows.length)
        .build();
  }

  static void append(TestWarehouse lake, String... rows) {
    lake.table("t").newAppend().appendFile(file(lake, rows)).commit();
  }

  /**
   * Leaves the table with exactly these rows, as an engine does that copies a file on each write.
   */
  static void overwrite(TestWarehouse lake, String... rows) {
    lake.table("t")
        .newOverwrite()
        .overwriteByRowFilter(Expressions.alwaysTrue())
        .addFile(file(lake, rows))
        .commit();
  }
}
