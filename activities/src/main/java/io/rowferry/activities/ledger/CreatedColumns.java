package io.rowferry.activities.ledger;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.rowferry.activities.plan.TablePlan;
import io.rowferry.connectors.sink.LedgerStorage;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Remembers the columns that Rowferry created, so that it may widen them later. A column is
 * recorded with its type, and becomes the user's when they change that type.
 */
public record CreatedColumns(SinkSession sink, TableName table) {
  private static final String SCOPE = "created-columns";
  private static final String KIND = "table";
  private static final String INFERRED = "inferred";
  private static final String DECLARED = "declared";

  /** The columns whose types Rowferry inferred from the data. */
  public List<Column> inferred() {
    return find(INFERRED);
  }

  /** The columns whose types came from the source's declaration. */
  public List<Column> declared() {
    return find(DECLARED);
  }

  /**
   * Records the columns that the plans have just created or widened. In a new table, they replace
   * any earlier record.
   */
  public static void add(SinkSession sink, List<TablePlan> plans) {
    Map<String, String> texts = new LinkedHashMap<>();
    for (TablePlan plan : plans) {
      new CreatedColumns(sink, plan.sink())
          .recordAfter(plan)
          .ifPresent(text -> texts.put(LedgerText.digest(plan.sink()), text));
    }
    sink.records().putAll(SCOPE, KIND, texts);
  }

  /** Empty if the plan leaves the record as it is. */
  private Optional<String> recordAfter(TablePlan plan) {
    List<String> added =
        plan.rows().mapping().targets().stream()
            .flatMap(
                column ->
                    plan.structure().inferred().contains(column.name())
                        ? Stream.of(digest(column, INFERRED))
                        : plan.structure().declared().contains(column.name())
                            ? Stream.of(digest(column, DECLARED))
                            : Stream.empty())
            .toList();
    if (added.isEmpty()) {
      return Optional.empty();
    }
    Stream<String> kept =
        plan.created()
            ? Stream.empty()
            : Stream.of(INFERRED, DECLARED)
                .flatMap(origin -> find(origin).stream().map(column -> digest(column, origin)));
    return Optional.of(Stream.concat(kept, added.stream()).distinct().collect(joining(" ")));
  }

  private List<Column> find(String origin) {
    List<String> recorded = recorded();
    return recorded.isEmpty()
        ? List.of()
        : sink.catalog().describe(table).columns().stream()
            .filter(column -> recorded.contains(digest(column, origin)))
            .toList();
  }

  private List<String> recorded() {
    return sink.records().exist()
        ? sink.records()
            .get(key(), LedgerStorage.Lock.NONE)
            .map(Splitter.on(' ')::splitToList)
            .orElse(List.of())
        : List.of();
  }

  private LedgerStorage.Key key() {
    return new LedgerStorage.Key(SCOPE, KIND, LedgerText.digest(table));
  }

  /** It leaves out the type's name, which a catalog may write differently from the plan. */
  private static String digest(Column column, String origin) {
    ValueType type = column.type();
    String text =
        Stream.of(
                origin,
                column.name(),
                type.kind(),
                type.length(),
                type.precision(),
                type.scale(),
                type.has(Trait.UNSIGNED))
            .map(String::valueOf)
            .collect(joining(" "));
    return LedgerText.digest(text).substring(0, 16);
  }
}
