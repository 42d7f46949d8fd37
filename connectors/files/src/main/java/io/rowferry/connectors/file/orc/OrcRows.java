package io.rowferry.connectors.file.orc;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.columnar.BlockReader;
import io.rowferry.connectors.file.columnar.RowAssembler;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.orc.RecordReader;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.jspecify.annotations.Nullable;

/** Reads the rows of a range of stripes. */
final class OrcRows implements FileFormat.Rows {
  private final OrcInput file;
  private final TypeDescription schema;
  private final List<String> names;
  private final boolean[] included;
  private final int end;
  private final RowBatch batch;
  private int nextStripe;
  private @Nullable Stripe stripe;
  private int row;

  private record Stripe(RecordReader reader, VectorizedRowBatch vectors, RowAssembler assembler) {}

  OrcRows(OrcInput file, int first, int end, List<String> names, int batchRows) {
    this.file = file;
    this.names = names;
    this.end = Math.min(end, file.reader().getStripes().size());
    nextStripe = first;
    schema = file.reader().getSchema();
    batch = new RowBatch(names.size(), batchRows);
    included = new boolean[schema.getMaximumId() + 1];
    included[0] = true;
    for (int position = 0; position < schema.getFieldNames().size(); position++) {
      TypeDescription type = schema.getChildren().get(position);
      boolean wanted = names.contains(schema.getFieldNames().get(position));
      Arrays.fill(included, type.getId(), type.getMaximumId() + 1, wanted);
    }
  }

  @Override
  public @Nullable RowBatch next() throws IOException {
    return BlockReader.decoding("ORC", this::fill) ? batch : null;
  }

  @Override
  public void close() throws IOException {
    if (stripe != null) {
      stripe.reader().close();
      stripe = null;
    }
  }

  private boolean fill() throws IOException {
    batch.clear();
    while (!batch.isFull() && hasRow()) {
      requireNonNull(stripe).assembler().add(batch, row++);
    }
    return batch.rows() > 0;
  }

  private boolean hasRow() throws IOException {
    while (stripe == null || row == stripe.vectors().size) {
      row = 0;
      if (stripe == null || !stripe.reader().nextBatch(stripe.vectors())) {
        close();
        if (nextStripe >= end) {
          return false;
        }
        stripe = begin(nextStripe++);
      }
    }
    return true;
  }

  private Stripe begin(int number) throws IOException {
    VectorizedRowBatch vectors = file.batchFor(number);
    RowAssembler assembler =
        new RowAssembler(
            names,
            name -> {
              int position = schema.getFieldNames().indexOf(name);
              return position < 0
                  ? null
                  : OrcDecoders.of(schema.getChildren().get(position), vectors.cols[position]);
            });
    return new Stripe(file.rows(number, included), vectors, assembler);
  }
}
