package io.rowferry.activities.etl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.rowferry.activities.match.TableFinder;
import io.rowferry.activities.value.Conversion;
import io.rowferry.activities.value.RefusedValue;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sink.Transactions;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.etl.EtlRecord;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;

/** The table {@code processed_data} of one sink, which is created if it is missing. */
final class ProcessedTable {
  private static final String NAME = "processed_data";
  private static final List<Column> COLUMNS =
      List.of(
          Column.neutral("id", ValueType.sized(Kind.TEXT, EtlRecord.MAX_ID_LENGTH), false),
          Column.neutral("data", ValueType.of(Kind.JSON), false),
          Column.neutral("created_at", ValueType.precise(Kind.INSTANT, 6), false));
  private static final DateTimeFormatter INSTANT =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final SinkSession sink;
  private final TableName name;
  private final List<Column> targets = new ArrayList<>();
  private final List<Conversion> conversions = new ArrayList<>();

  ProcessedTable(SinkSession sink) {
    this.sink = sink;
    name = find().orElseGet(this::create);
    Table table = sink.catalog().describe(name);
    if (table.storage() != Table.Storage.ORDINARY) {
      throw StoreException.permanent(name + " must be an ordinary table, with transactions.");
    }
    for (Column wanted : COLUMNS) {
      Supplier<StoreException> unfit =
          () ->
              StoreException.permanent(
                  name + " has no column " + wanted.name() + " of a suitable type.");
      Column target = table.column(wanted.name()).orElseThrow(unfit);
      targets.add(target);
      // JSON from a user may hold characters that a stored document never has, such as NUL.
      ValueType from =
          wanted.type().kind() == Kind.JSON ? wanted.type().with(Trait.LOOSE) : wanted.type();
      conversions.add(Conversion.between(from, target.type()).orElseThrow(unfit));
    }
  }

  /** Adds the records, numbered from {@code first}, inside the session's transaction. */
  void add(List<EtlRecord> records, int first, Instant now) {
    sink.get(Transactions.class).enforcing(() -> load(records, first, now));
  }

  private void load(List<EtlRecord> records, int first, Instant now) {
    RowBatch batch = new RowBatch(COLUMNS.size(), RowBatch.DEFAULT_ROWS);
    ListIterator<EtlRecord> rest = records.listIterator();
    sink.load(
        name,
        targets,
        () -> {
          batch.clear();
          while (rest.hasNext() && !batch.isFull()) {
            int index = first + rest.nextIndex();
            EtlRecord record = rest.next();
            addCell(batch, 0, record.id(), index);
            addCell(batch, 1, record.toJson(), index);
            addCell(batch, 2, INSTANT.format(now), index);
          }
          return batch.rows() == 0 ? null : batch;
        });
  }

  private void addCell(RowBatch batch, int column, String value, int index) {
    byte[] cell = value.getBytes(UTF_8);
    Conversion conversion = conversions.get(column);
    try {
      batch.add(
          conversion.unchanged().passes(cell, 0, cell.length)
              ? cell
              : conversion.exact().apply(cell));
    } catch (RefusedValue e) {
      throw new EtlRecord.InvalidRecordException(
          index, column == 0 ? "id" : "", requireNonNull(e.getMessage()));
    }
  }

  private Optional<TableName> find() {
    return new TableFinder(sink.catalog()).find(NAME);
  }

  private TableName create() {
    Catalog catalog = sink.catalog();
    TableName made = new TableName(new TableFinder(catalog).defaultSchema(), catalog.newName(NAME));
    List<Column> columns =
        COLUMNS.stream().map(column -> column.named(catalog.newName(column.name()))).toList();
    try {
      sink.ddlGenerator()
          .create(Table.of(made, Table.Storage.ORDINARY, columns))
          .statements()
          .forEach(sink.get(DdlExecutor.class)::execute);
      sink.commit();
      return made;
    } catch (StoreException e) {
      // Another batch may have created it first.
      sink.rollback();
      return find().orElseThrow(() -> e);
    }
  }
}
