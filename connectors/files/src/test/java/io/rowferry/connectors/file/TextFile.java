package io.rowferry.connectors.file;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.Store;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.sink.AtomicReplace;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.SinkTables;
import io.rowferry.connectors.sink.Staging;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** A file on this host, read and written through the connector with no job around it. */
record TextFile(Path path, Map<String, String> parameters, List<Column> expected) {
  static final String NULL = "<null>";

  /** Each parameter is written as {@code name=value}. */
  static TextFile at(Path path, String... parameters) {
    Map<String, String> all = new HashMap<>();
    Stream.of(parameters).map(one -> one.split("=", 2)).forEach(one -> all.put(one[0], one[1]));
    return new TextFile(path, all, List.of());
  }

  static Column column(String name, Kind kind) {
    return Column.neutral(name, ValueType.precise(kind, kind == Kind.TEXT ? 0 : 64), true);
  }

  TextFile like(Column... columns) {
    return new TextFile(path, parameters, List.of(columns));
  }

  TextFile holding(String text) throws IOException {
    Files.writeString(path, text);
    return this;
  }

  List<Column> columns() {
    return reading(this::shape).columns();
  }

  /**
   * Returns the column names and then each row, with bars between the cells. A cell's error follows
   * that cell.
   */
  List<String> lines() {
    return reading(
        source -> {
          Table table = shape(source);
          List<String> lines = new ArrayList<>();
          lines.add(String.join("|", Column.names(table.columns())));
          rows(source, table, ChunkPlan.EVERYTHING)
              .forEach(row -> lines.add(String.join("|", row)));
          return lines;
        });
  }

  List<List<List<String>>> chunks(long rowsEach) {
    return reading(
        source -> {
          Table table = shape(source);
          Splitter splitter = source.splitter();
          long rows = splitter.estimate(selection(table), table).rows();
          return splitter
              .split(
                  selection(table),
                  table,
                  new Splitter.Request(rows, rowsEach, true, null, Set.of()))
              .chunks()
              .stream()
              .map(chunk -> rows(source, table, chunk))
              .toList();
        });
  }

  /** Writes rows of the expected columns, in two chunks, and gives the file's bytes. */
  byte[] write(List<List<String>> rows) throws IOException {
    try (Store<SinkSession> store = new FileConnector().openSink(address());
        SinkSession sink = store.session()) {
      TableName name = sink.catalog().soleTable().orElseThrow();
      TableName stage = new TableName("", "stage");
      List<Column> columns =
          sink.ddlGenerator().create(Table.of(name, Table.Storage.ORDINARY, expected)).columns();
      sink.get(Staging.class).create(stage, name, List.of());
      int half = rows.size() / 2;
      for (int chunk = 0; chunk < 2; chunk++) {
        RowBatch batch = new RowBatch(columns.size(), rows.size());
        rows.subList(chunk == 0 ? 0 : half, chunk == 0 ? half : rows.size()).stream()
            .flatMap(List::stream)
            .forEach(cell -> batch.addText(cell.equals(NULL) ? null : cell));
        sink.locks().enter("run", "chunk " + chunk);
        sink.load(stage, columns, RowStream.of(batch));
      }
      sink.commit();
      sink.get(AtomicReplace.class).replace(name, stage, columns);
      sink.get(SinkTables.class).drop(stage);
      sink.commit();
    }
    return Files.readAllBytes(path);
  }

  private Table shape(SourceSession source) {
    TableName name = source.catalog().soleTable().orElseThrow();
    return source.catalog().describeFor(name, expected).orElseThrow();
  }

  private static Selection selection(Table table) {
    return new Selection(table.name(), false, null, null, null, null, table.columns());
  }

  private static List<List<String>> rows(SourceSession source, Table table, String chunk) {
    List<List<String>> rows = new ArrayList<>();
    RowStream stream = source.read(selection(table), chunk, 7);
    for (RowBatch batch = stream.next(); batch != null; batch = stream.next()) {
      int first = rows.size();
      for (int row = 0; row < batch.rows(); row++) {
        rows.add(new ArrayList<>());
        for (int column = 0; column < batch.columns(); column++) {
          rows.get(first + row).add(requireNonNullElse(batch.text(row, column), NULL));
        }
      }
      for (RowBatch.Fault fault : batch.faults()) {
        List<String> row = rows.get(first + fault.row());
        row.set(
            fault.column(),
            "%s %s (%s)"
                .formatted(
                    row.get(fault.column()),
                    fault.reason(),
                    batch.origin(fault.row()).orElseThrow()));
      }
    }
    return rows;
  }

  private <T> T reading(Function<SourceSession, T> work) {
    try (Store<SourceSession> store = new FileConnector().openSource(address());
        SourceSession source = store.session()) {
      return work.apply(source);
    }
  }

  private StoreAddress address() {
    return new StoreAddress("file://" + path, null, null, parameters);
  }
}
