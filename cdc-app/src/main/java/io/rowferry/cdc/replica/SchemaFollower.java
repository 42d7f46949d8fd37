package io.rowferry.cdc.replica;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.activities.match.ColumnPlan;
import io.rowferry.activities.match.SourceSide;
import io.rowferry.activities.match.WantedTable;
import io.rowferry.activities.step.Failures;
import io.rowferry.activities.value.Mapping;
import io.rowferry.cdc.change.Entry;
import io.rowferry.cdc.change.Shape;
import io.rowferry.cdc.change.Statements;
import io.rowferry.cdc.log.Site;
import io.rowferry.cdc.log.SourceTable;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Works out what a change of a source's table means for the replica's, from the two definitions and
 * not from the statement. So it serves between any engines, and a second time finds nothing to do.
 * Where rows may have changed along with the definition, the table is loaded again.
 *
 * <p>Each plan is empty if there is nothing to do, and else a step that may throw.
 */
final class SchemaFollower {
  private final Workplace place;
  private final SinkSession sink;
  private final Target target;
  private final Followed table;
  private final StatementPolicy policy;

  /** One change of the replica's table. {@code effect} is what the policy judges. */
  private record Step(List<String> effect, List<String> statements) {}

  SchemaFollower(Workplace place, Target target) {
    this.place = place;
    this.sink = place.sink();
    this.target = target;
    this.table = target.followed();
    this.policy = new StatementPolicy(place.site().stream().schemaChanges());
  }

  /** To empty a table is a change of its rows, unless a policy is in force that says otherwise. */
  Optional<Runnable> planTruncate() {
    List<String> effect = List.of("TRUNCATE", "TABLE", table.name().name());
    return policy.settings().apply() && policy.objection(effect, "").isPresent()
        ? Optional.of(() -> permit(effect, ""))
        : Optional.empty();
  }

  Optional<Runnable> planReload(String reason) {
    return Optional.of(() -> reload(reason));
  }

  /** A document has a field that the replica's table has no column for. */
  Optional<Runnable> planField(String field) {
    return Optional.of(
        () -> {
          permit(alter("ADD", field), "");
          reload("has a new field, " + field);
        });
  }

  Optional<Runnable> plan(Entry.Altered altered) {
    Optional<SourceTable> found = inSource();
    if (found.isEmpty() && !altered.rewrites() && table.source().has(altered.shape())) {
      // The drop will have an entry of its own, after the rows that came before it.
      return Optional.empty();
    }
    boolean replaced =
        found.filter(now -> now.identity().equals(table.source().identity())).isEmpty();
    // A drop that was seen beside the log may be older than the table's load.
    if (replaced || (altered.shape().columns().isEmpty() && place.log().hasFixedColumns())) {
      return Optional.of(() -> drop(altered.statement()));
    }
    SourceTable now = found.orElseThrow();
    SourceTable before = table.source();
    if (!place.log().hasFixedColumns()) {
      return Optional.empty();
    }
    // The catalog may be ahead of the log. What it has more will have an entry of its own.
    boolean ahead = !now.has(altered.shape());
    boolean same = ahead ? before.has(altered.shape()) : definition(now).equals(definition(before));
    boolean rewrites = altered.rewrites() || (!ahead && now.isRewriteOf(before));
    if (same && !rewrites) {
      boolean current =
          now.storage().equals(before.storage()) && now.revision().equals(before.revision());
      return ahead || current
          ? Optional.empty()
          : Optional.of(() -> target.follow(table.with(now)));
    }
    return Optional.of(
        () -> alter(now, altered.statement(), ahead || rewrites || !keepsRows(before, now)));
  }

  private Optional<SourceTable> inSource() {
    Site site = place.site();
    return site.unlessDropped(
        List.of(table.name()),
        () ->
            site.reading(
                session ->
                    session.catalog().entries().stream()
                            .anyMatch(entry -> entry.name().equals(table.name()))
                        ? Optional.of(place.log().describe(session, table.name()))
                        : Optional.empty()));
  }

  private void drop(String original) {
    if (sink.tables().exists(table.sink())) {
      permit(List.of("DROP", "TABLE", table.name().name()), original);
      sink.tables().drop(table.sink());
    }
    reload("was dropped or renamed");
  }

  private void alter(SourceTable now, String original, boolean reloads) {
    Table replica = sink.catalog().describe(table.sink());
    List<Column> added =
        now.table().columns().stream()
            .filter(column -> !has(table.source(), column.name()))
            .toList();
    List<Step> steps = replica.columns().contains(Column.REST) ? List.of() : steps(now, replica);
    steps.forEach(step -> permit(step.effect(), original));
    if (steps.isEmpty() && reloads && policy.blocks(original)) {
      permit(Statements.tokens(original), original, "reload the table");
    }
    boolean needsLoad =
        reloads
            || added.stream()
                .anyMatch(
                    column ->
                        column.generated()
                            || (now.factsOf(column.name()).filled()
                                && now.factsOf(column.name()).filling() == null))
            || (replica.columns().contains(Column.REST)
                && !Column.names(now.table().columns())
                    .containsAll(Column.names(table.source().table().columns())))
            || // A dead letter is spelt, and found, by the columns as they were.
            (place.letters().hasAny(table.name())
                && !definition(now).equals(definition(table.source())));
    if (needsLoad && !steps.isEmpty()) {
      // Its rows could stand in the way of a new type.
      sink.tables().deleteRows(table.sink());
    }
    Failures.doAt(
        "The source's "
            + table.name()
            + " has changed, and the replica's cannot follow; change or drop it there, and start the stream again",
        () -> {
          try {
            steps.forEach(step -> step.statements().forEach(sink::execute));
          } catch (StoreException e) {
            throw e.kind() == StoreException.Kind.BAD_ROW
                ? StoreException.permanent(e.reason())
                : e;
          }
        });
    if (needsLoad) {
      reload("has changed in a way that may have changed its rows");
    }
    target.follow(table.with(now));
    added.forEach(column -> fill(column, now.factsOf(column.name()).filling()));
  }

  /** Only what the replica's table still lacks, since the user may have made the change by hand. */
  private List<Step> steps(SourceTable now, Table replica) {
    SourceSide side = Pairing.side(table.with(now), now.table().columns());
    WantedTable wanted =
        new WantedTable(side, place.site().hasLikeEngines(), sink.catalog()::newName);
    List<Step> steps = new ArrayList<>();
    for (Column old : table.source().table().columns()) {
      if (now.table().column(old.name()).isEmpty()) {
        replica
            .column(old.name())
            .ifPresent(
                own ->
                    steps.add(
                        new Step(
                            alter("DROP", old.name()),
                            sink.designer().dropColumn(table.sink(), own.name()))));
      }
    }
    for (ColumnPlan plan : side.columns()) {
      Optional<Column> own = replica.column(plan.name());
      boolean changed =
          table
              .source()
              .table()
              .column(plan.name())
              .filter(old -> typeOf(old).equals(typeOf(plan.source())))
              .isEmpty();
      if (own.isEmpty()) {
        steps.add(
            new Step(
                alter("ADD", plan.name()),
                sink.designer().addColumns(wanted.ofColumns(List.of(plan))).statements()));
      } else if (changed && has(table.source(), plan.name())) {
        Table whole = wanted.build(Map.of());
        Column needed = sink.designer().create(whole).columns().get(side.columns().indexOf(plan));
        if (!Widening.holds(own.get(), needed) || (needed.nullable() && !own.get().nullable())) {
          steps.add(
              new Step(
                  alter("ALTER", plan.name()), sink.designer().changeColumn(whole, own.get())));
        }
      }
    }
    steps.removeIf(step -> step.statements().isEmpty());
    return steps;
  }

  /**
   * A column that went while another came may have been renamed, and so may two that swapped
   * places.
   */
  private static boolean keepsRows(SourceTable before, SourceTable now) {
    List<String> kept =
        Column.names(before.table().columns()).stream().filter(name -> has(now, name)).toList();
    List<String> names = Column.names(now.table().columns());
    boolean adds = names.size() > kept.size();
    boolean retypes =
        kept.stream()
            .anyMatch(name -> !before.factsOf(name).type().equals(now.factsOf(name).type()));
    return before.key().equals(now.key())
        && !(adds && kept.size() < before.table().columns().size())
        && names.stream().filter(kept::contains).toList().equals(kept)
        && (before.storage().equals(now.storage()) || !(adds || retypes))
        && kept.stream()
            .allMatch(
                name ->
                    before.factsOf(name).identity().equals(now.factsOf(name).identity())
                        && Widening.holds(
                            now.table().column(name).orElseThrow(),
                            before.table().column(name).orElseThrow()));
  }

  private void fill(Column column, @Nullable String filling) {
    if (filling != null) {
      Mapping whole = Pairing.mapping(place.site(), sink, place.log(), target.followed());
      Mapping one =
          whole.only(List.of(Column.names(whole.selection().columns()).indexOf(column.name())));
      Cells cells =
          new Cells(place.log(), new Shape(table.name(), List.of(column.name()), List.of()), one);
      try {
        sink.edits()
            .orElseThrow()
            .fill(
                table.sink(),
                one.targets().get(0),
                cells.exactly(List.<byte[][]>of(new byte[][] {filling.getBytes(UTF_8)})));
      } catch (StoreException e) {
        throw e.kind() == StoreException.Kind.BAD_ROW
            ? StoreException.permanent(
                "The replica refuses the default of a new column of "
                    + table.name()
                    + ". "
                    + TableWriter.cause(e))
            : e;
      }
    }
  }

  private void reload(String why) {
    place.ledger().forget(table.name());
    sink.commit();
    throw new Reload(table.name() + " " + why);
  }

  private void permit(List<String> effect, String original) {
    permit(
        effect,
        original,
        switch (effect.get(0)) {
          case "TRUNCATE" -> "reload the table";
          case "DROP" ->
              "drop or rename " + table.sink() + " in the replica, or take it out of source.tables";
          default -> "make the same change to " + table.sink() + " in the replica";
        });
  }

  private void permit(List<String> effect, String original, String byHand) {
    policy
        .objection(effect, original)
        .ifPresent(
            objection -> {
              throw StoreException.permanent(
                  "The source's change "
                      + String.join(" ", effect)
                      + " may not be applied, because "
                      + objection
                      + ". The replica has all that came before it. Allow it in schemaChanges, or "
                      + byHand
                      + "; then start the stream again, which a reload does by itself.");
            });
  }

  private List<String> alter(String verb, String column) {
    return List.of("ALTER", "TABLE", table.name().name(), verb, "COLUMN", column);
  }

  private static boolean has(SourceTable table, String column) {
    return Column.names(table.table().columns()).contains(column);
  }

  private static List<Object> typeOf(Column column) {
    return List.of(column.nativeType(), column.type(), column.nullable());
  }

  private static List<Object> definition(SourceTable table) {
    return List.of(
        table.key(),
        table.table().columns().stream()
            .map(
                column ->
                    List.of(column.name(), typeOf(column), table.factsOf(column.name()).identity()))
            .toList());
  }
}
