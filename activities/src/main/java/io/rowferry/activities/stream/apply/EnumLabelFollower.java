package io.rowferry.activities.stream.apply;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.EnumTypes;
import io.rowferry.connectors.sink.SinkSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives the replica's enum types the labels of the source's. A replica of another engine stores
 * labels as plain text, and needs nothing.
 */
public record EnumLabelFollower(StreamContext context, SinkSession sink) {
  /** Call this before a load. The labels can be used once the session has committed. */
  public void addMissing(CapturedTable table) {
    steps(table, table)
        .forEach(step -> step.statements().forEach(sink.get(DdlExecutor.class)::execute));
  }

  /** A rename changes every row that has the label, and the log shows none of them. */
  static boolean anyRenamed(CapturedTable before, CapturedTable now) {
    return enums(now).values().stream()
        .flatMap(List::stream)
        .anyMatch(label -> earlier(before, label).filter(old -> !old.equals(label)).isPresent());
  }

  /** The steps that the replica's types still lack. Several tables may share one type. */
  List<SchemaStep> steps(CapturedTable before, CapturedTable now) {
    List<SchemaStep> steps = new ArrayList<>();
    if (!enums(now).isEmpty() && context.isSameEngine()) {
      enums(now).forEach((type, labels) -> steps.addAll(steps(type, labels, before)));
    }
    return steps;
  }

  private List<SchemaStep> steps(
      String type, List<CapturedTable.Label> labels, CapturedTable before) {
    EnumTypes types = sink.get(EnumTypes.class);
    List<String> present = new ArrayList<>(types.labels(type));
    List<SchemaStep> steps = new ArrayList<>();
    if (present.isEmpty()) {
      return steps;
    }
    for (CapturedTable.Label label : labels) {
      String old = earlier(before, label).orElse(label).text();
      if (present.contains(old) && !present.contains(label.text())) {
        present.set(present.indexOf(old), label.text());
        steps.add(step(type, "RENAME", types.renameLabel(type, old, label.text())));
      }
    }
    for (int i = 0; i < labels.size(); i++) {
      if (!present.contains(labels.get(i).text())) {
        String existing = i == 0 ? present.get(0) : labels.get(i - 1).text();
        steps.add(step(type, "ADD", types.addLabel(type, labels.get(i).text(), i == 0, existing)));
      }
    }
    return steps;
  }

  private static SchemaStep step(String type, String verb, String statement) {
    String name = type.substring(type.lastIndexOf('.') + 1).replace("\"", "");
    return new SchemaStep(List.of("ALTER", "TYPE", name, verb, "VALUE"), List.of(statement));
  }

  private static Optional<CapturedTable.Label> earlier(
      CapturedTable before, CapturedTable.Label label) {
    return enums(before).values().stream()
        .flatMap(List::stream)
        .filter(old -> old.id().equals(label.id()))
        .findFirst();
  }

  private static Map<String, List<CapturedTable.Label>> enums(CapturedTable table) {
    return requireNonNullElse(table.enums(), Map.of());
  }
}
