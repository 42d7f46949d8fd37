package io.rowferry.cdc.replica;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.cdc.log.StreamContext;
import io.rowferry.connectors.change.CapturedTable;
import io.rowferry.connectors.sink.DdlExecutor;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSinkSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Gives a PostgreSQL replica's enum types the labels of the source's. Other replicas hold labels as
 * plain text.
 */
public record EnumLabels(StreamContext site, SinkSession sink) {
  private static final String LABELS =
      "SELECT enumlabel FROM pg_enum WHERE enumtypid = to_regtype(?) ORDER BY enumsortorder";

  /** Before a load. The labels can be used once the session has committed. */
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

  /** Only what the replica's types still lack, since several tables may share one. */
  List<Step> steps(CapturedTable before, CapturedTable now) {
    List<Step> steps = new ArrayList<>();
    if (!enums(now).isEmpty() && site.hasLikeEngines()) {
      enums(now).forEach((type, labels) -> steps.addAll(steps(type, labels, before)));
    }
    return steps;
  }

  private List<Step> steps(String type, List<CapturedTable.Label> labels, CapturedTable before) {
    SqlConnection link = ((SqlSinkSession) sink).connection();
    List<String> present = new ArrayList<>(link.texts(LABELS, type));
    List<Step> steps = new ArrayList<>();
    if (present.isEmpty()) {
      return steps;
    }
    for (CapturedTable.Label label : labels) {
      String old = earlier(before, label).orElse(label).text();
      if (present.contains(old) && !present.contains(label.text())) {
        present.set(present.indexOf(old), label.text());
        steps.add(
            step(
                type,
                "RENAME",
                link.dialect().literal(old) + " TO " + link.dialect().literal(label.text())));
      }
    }
    for (int i = 0; i < labels.size(); i++) {
      if (!present.contains(labels.get(i).text())) {
        String position =
            i == 0
                ? " BEFORE " + link.dialect().literal(present.get(0))
                : " AFTER " + link.dialect().literal(labels.get(i - 1).text());
        steps.add(
            step(
                type,
                "ADD",
                "IF NOT EXISTS " + link.dialect().literal(labels.get(i).text()) + position));
      }
    }
    return steps;
  }

  private static Step step(String type, String verb, String rest) {
    String name = type.substring(type.lastIndexOf('.') + 1).replace("\"", "");
    return new Step(
        List.of("ALTER", "TYPE", name, verb, "VALUE"),
        List.of("ALTER TYPE " + type + " " + verb + " VALUE " + rest));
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
