package io.rowferry.activities.assessment;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.migration.IndexKeys;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import io.rowferry.workflows.migration.ValueProblem;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the rows that would keep the target from building one index. */
record IndexProblems(
    AssessedTable table, TableConstraints.IndexedKey index, @Nullable IndexKeys target) {
  private static final int MAX_CHARACTER_BYTES = 4;
  private static final Set<Kind> VARYING = Set.of(Kind.TEXT, Kind.BINARY, Kind.JSON);

  List<ValueProblem> find() {
    return Stream.concat(duplicates().stream(), longEntries().stream()).toList();
  }

  /** Counts every row that shares its key with another. */
  private Optional<ValueProblem> duplicates() {
    if (!index.unique() || index.columns().stream().noneMatch(this::mayMergeValues)) {
      return Optional.empty();
    }
    Tally duplicates = new Tally();
    try (SortedKeys keys = new SortedKeys(table, index.columns(), index.prefixes(), target)) {
      keys.addRows(table, index.columns(), index.condition());
      keys.forEachGroup(
          (rows, referenced) -> {
            if (rows.count() > 1) {
              duplicates.addAll(rows);
            }
          });
    }
    return problem(
        duplicates,
        "values that would be duplicates in " + index.label(),
        "Make them differ in the source, in more than letter case, format or NUL characters.");
  }

  /** The source keeps the values distinct, unless they are changed or compared in another way. */
  private boolean mayMergeValues(String name) {
    int column = table.position(name);
    ValueType from = table.mapping().selection().columns().get(column).type();
    ValueType to = table.mapping().targets().get(column).type();
    return table.constraints().collations(name).mergesValues()
        || !table.mapping().keepsValues(column)
        || from.kind() != to.kind()
        || from.has(Trait.LOOSE)
        || (to.has(Trait.NORMALIZED) && !from.has(Trait.NORMALIZED));
  }

  private Optional<ValueProblem> longEntries() {
    IndexKeys limits = target;
    List<ValueType> types =
        index.columns().stream()
            .map(name -> table.mapping().targets().get(table.position(name)).type())
            .toList();
    List<Integer> varying =
        IntStream.range(0, types.size())
            .filter(column -> VARYING.contains(types.get(column).kind()))
            .boxed()
            .toList();
    if (limits == null || varying.stream().mapToLong(this::maxBytes).sum() <= limits.safeBytes()) {
      return Optional.empty();
    }
    Tally tooLong = new Tally();
    table.read(
        index.columns(),
        index.condition(),
        (batch, refused, converter) ->
            IntStream.range(0, batch.rows())
                .filter(
                    row ->
                        !refused.get(row)
                            && varying.stream().mapToLong(column -> batch.length(row, column)).sum()
                                > limits.safeBytes())
                .filter(
                    row ->
                        !limits.fits(
                            varying.stream()
                                .filter(column -> !batch.isNull(row, column))
                                .map(
                                    column ->
                                        SortedKeys.prefix(
                                            requireNonNull(batch.cell(row, column)),
                                            types.get(column).kind(),
                                            index.prefixes().get(column)))
                                .toList(),
                            types.size() - varying.size()))
                .forEach(row -> tooLong.add(() -> table.key(converter, batch, row))));
    return problem(
        tooLong,
        "values that are too long for " + index.label(),
        "Shorten them in the source, or index a prefix or a hash of them on the target.");
  }

  /** The source's type limits a value too, where the target's has no length. */
  private long maxBytes(int keyColumn) {
    int column = table.position(index.columns().get(keyColumn));
    return LongStream.of(
                index.prefixes().get(keyColumn),
                table.mapping().targets().get(column).type().length(),
                table.mapping().selection().columns().get(column).type().length())
            .filter(length -> length > 0)
            .min()
            .orElse(Integer.MAX_VALUE)
        * MAX_CHARACTER_BYTES;
  }

  private Optional<ValueProblem> problem(Tally rows, String problem, String remedy) {
    return rows.count() == 0
        ? Optional.empty()
        : Optional.of(
            table.problem(
                index.columns(),
                problem,
                rows,
                remedy + " Otherwise " + index.label() + " cannot be built.",
                false));
  }
}
