package io.rowferry.activities.migration;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.batch.RowStream;
import io.rowferry.connectors.expression.Variation;
import io.rowferry.connectors.migration.ResultCheck;
import io.rowferry.connectors.migration.ResultCheck.ResultColumn;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Trait;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Compares the rows that a check's two queries return, as multisets and in constant memory. */
public final class ResultComparer {
  private static final int BATCH_ROWS = 1000;

  /** What the report says about the columns that were equal only within their variation. */
  private static final Map<Variation.Extent, String> TOLERANCES =
      Map.of(
          Variation.Extent.LAST_DIGITS,
              "The values of %s were compared to "
                  + ResultDigest.DIGITS
                  + " digits, because the engines round inexact arithmetic differently.",
          Variation.Extent.LETTER_CASE,
              "The values of %s were compared without regard to case, because each engine chooses which of several equal texts it shows.",
          Variation.Extent.LIST_ORDER,
              "The lists in %s have the same items, but not in the same order, because the source aggregates them without ORDER BY.");

  private final ResultCheck check;
  private final Result source;
  private final Result target;

  /**
   * What a comparison showed.
   *
   * @param notes how the rows differ or, if they do not, what the comparison could not prove
   */
  public record Verdict(boolean accepted, List<String> notes, boolean unproved) {
    public Verdict(boolean accepted, List<String> notes) {
      this(accepted, notes, false);
    }
  }

  private record Result(SourceSession session, Selection selection) {
    static Result of(SourceSession session, String query) {
      Selection all =
          new Selection(new TableName("", "query"), false, query, null, null, null, List.of());
      return new Result(session, all.withColumns(session.shape(all).columns()));
    }

    boolean isPadded(int column) {
      return selection.columns().get(column).type().has(Trait.PADDED);
    }
  }

  private ResultComparer(ResultCheck check, Result source, Result target) {
    this.check = check;
    this.source = source;
    this.target = target;
  }

  public static Verdict compare(ResultCheck check, SourceSession source, SourceSession target) {
    return new ResultComparer(
            check, Result.of(source, check.sourceQuery()), Result.of(target, check.targetQuery()))
        .compare();
  }

  private Verdict compare() {
    int width = check.columns().size();
    if (source.selection().columns().size() != width
        || target.selection().columns().size() != width) {
      return refused(
          "The source returns "
              + source.selection().columns().size()
              + " columns, and its translation returns "
              + target.selection().columns().size()
              + ".");
    }
    List<Integer> stable =
        IntStream.range(0, width)
            .filter(column -> extent(column) != Variation.Extent.ANY)
            .boxed()
            .toList();
    Set<Variation.Extent> allowed =
        stable.stream().map(this::extent).filter(TOLERANCES::containsKey).collect(toSet());
    ResultDigest tolerant = digest(stable, allowed);
    // Each of these does without one tolerance, and so shows whether that one was needed.
    Map<Variation.Extent, ResultDigest> stricter = new EnumMap<>(Variation.Extent.class);
    allowed.forEach(
        extent ->
            stricter.put(
                extent,
                digest(
                    stable, allowed.stream().filter(other -> other != extent).collect(toSet()))));
    List<ResultDigest> digests =
        Stream.concat(Stream.of(tolerant), stricter.values().stream()).toList();
    long sourceRows = read(source, digests, ResultDigest::addSourceRow);
    long targetRows = read(target, digests, ResultDigest::addTargetRow);
    if (sourceRows != targetRows) {
      return refused(
          "The source returns "
              + rows(sourceRows)
              + ", and its translation returns "
              + rows(targetRows)
              + ".");
    }
    if (!tolerant.matches()) {
      return refused(
          "The source and its translation both return "
              + rows(sourceRows)
              + ", but "
              + differingColumns(stable)
              + ".");
    }
    if (sourceRows == 0) {
      return new Verdict(
          true,
          List.of("The translation is not proved, because there are no rows to compare."),
          true);
    }
    List<String> notes = new ArrayList<>();
    note(
        notes,
        Variation.Extent.ANY,
        "The values of %s are not proved, because they may differ each time that they are computed.");
    stricter.forEach(
        (extent, digest) -> {
          if (!digest.matches()) {
            note(notes, extent, requireNonNull(TOLERANCES.get(extent)));
          }
        });
    return new Verdict(true, notes, stable.size() < width);
  }

  /** Reads both results again, which only a refusal is worth. */
  private String differingColumns(List<Integer> columns) {
    List<ResultDigest> digests =
        columns.stream().map(column -> digest(List.of(column), TOLERANCES.keySet())).toList();
    read(source, digests, ResultDigest::addSourceRow);
    read(target, digests, ResultDigest::addTargetRow);
    String names =
        IntStream.range(0, columns.size())
            .filter(at -> !digests.get(at).matches())
            .mapToObj(at -> check.columns().get(columns.get(at)).name())
            .collect(joining(", "));
    return names.isEmpty()
        ? "their values are combined into different rows"
        : "with different values of " + names;
  }

  private ResultDigest digest(List<Integer> columns, Set<Variation.Extent> tolerated) {
    return new ResultDigest(
        check.columns(),
        columns,
        column -> source.isPadded(column) || target.isPadded(column),
        tolerated);
  }

  private interface RowAdder {
    void add(ResultDigest digest, RowBatch batch, int row);
  }

  private static long read(Result result, List<ResultDigest> digests, RowAdder adder) {
    long count = 0;
    RowStream rows = result.session().read(result.selection(), ChunkPlan.EVERYTHING, BATCH_ROWS);
    for (RowBatch batch = rows.next(); batch != null; batch = rows.next()) {
      count += batch.rows();
      for (ResultDigest digest : digests) {
        for (int row = 0; row < batch.rows(); row++) {
          adder.add(digest, batch, row);
        }
      }
    }
    return count;
  }

  private Variation.Extent extent(int column) {
    return check.columns().get(column).variation().extent();
  }

  private void note(List<String> notes, Variation.Extent extent, String sentence) {
    String names =
        check.columns().stream()
            .filter(column -> column.variation().extent() == extent)
            .map(ResultColumn::name)
            .collect(joining(", "));
    if (!names.isEmpty()) {
      notes.add(sentence.replace("%s", names));
    }
  }

  private static Verdict refused(String reason) {
    return new Verdict(false, List.of(reason));
  }

  private static String rows(long count) {
    return count + (count == 1 ? " row" : " rows");
  }
}
