package io.rowferry.connectors.kafka;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.sink.Designer;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A topic has no schema to create; each column only gets the type that its JSON value has. */
record MessageDesigner(KafkaSettings settings) implements Designer {
  private static final String KEY = " (key)";

  static boolean isKey(Column column) {
    return column.nativeType().endsWith(KEY);
  }

  /** As in ReplicaDB, a first column of this name is the message itself. */
  static boolean isWholeMessage(List<Column> columns) {
    return columns.get(0).name().equalsIgnoreCase("json");
  }

  @Override
  public Design create(Table wanted) {
    String topic = requireNonNullElse(settings.topic(), wanted.name().name());
    if (!topic.matches("[\\w.-]{1,249}")) {
      throw StoreException.permanent(
          "A topic cannot be called '"
              + topic
              + "'; rename the table, or give the parameter topic.");
    }
    List<Column> columns = new ArrayList<>();
    for (Column column : wanted.columns()) {
      ValueType type =
          columns.isEmpty() && isWholeMessage(wanted.columns())
              ? ValueType.of(Kind.JSON)
              : JsonRows.typeFor(column.type());
      columns.add(
          Column.of(
              column.name(),
              type.kind().name().toLowerCase(Locale.ROOT)
                  + (wanted.primaryKey().contains(column.name()) ? KEY : ""),
              type,
              true));
    }
    return new Design(List.of(), columns, List.of(), List.of());
  }

  @Override
  public Design addColumns(Table wanted) {
    return create(wanted);
  }
}
