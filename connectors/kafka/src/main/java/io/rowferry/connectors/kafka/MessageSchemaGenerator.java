package io.rowferry.connectors.kafka;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.batch.JsonRows;
import io.rowferry.connectors.sink.DdlGenerator;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/**
 * Gives each column the type of its JSON value. A topic has no schema, so there are no statements
 * to run.
 */
record MessageSchemaGenerator(KafkaSettings settings) implements DdlGenerator {
  private static final String KEY = " (key)";
  private static final String AT_LEAST_ONCE =
      "Kafka gets each row at least once: a chunk that is tried again repeats its messages. No"
          + " mode removes the messages that a topic already has.";

  static boolean isKey(Column column) {
    return column.nativeType().endsWith(KEY);
  }

  /** As in ReplicaDB, a first column named {@code json} is sent as the whole message. */
  static boolean isWholeMessage(List<Column> columns) {
    return columns.get(0).name().equalsIgnoreCase("json");
  }

  @Override
  public TableDdl create(Table wanted) {
    String topic = settings.topicOf(wanted.name());
    if (!topic.matches("[\\w.-]{1,249}")) {
      throw StoreException.permanent(
          "A topic cannot be called '"
              + topic
              + "'. Rename the table, or set the parameter topic.");
    }
    List<String> unsent =
        Column.names(wanted.columns()).stream()
            .skip(1)
            .filter(name -> settings.key() != null || !wanted.primaryKey().contains(name))
            .toList();
    if (isWholeMessage(wanted.columns()) && !unsent.isEmpty()) {
      throw StoreException.permanent(
          ("A first column named json is the whole message, so %s would be lost. To send every"
                  + " column, put another one first in --source-columns. To send json alone, leave"
                  + " the others out.")
              .formatted(String.join(", ", unsent)));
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
    return new TableDdl(List.of(), columns, List.of(), List.of(AT_LEAST_ONCE));
  }

  @Override
  public TableDdl addColumns(Table wanted) {
    return create(wanted);
  }
}
