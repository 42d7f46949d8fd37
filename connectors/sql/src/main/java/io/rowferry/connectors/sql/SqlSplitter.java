package io.rowferry.connectors.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Cuts by the best key that a table has, at bounds that the database itself orders and spells. */
public abstract class SqlSplitter implements Splitter {
  /** Without an index each chunk scans everything, so there are few. */
  private static final int MOST_SCANS = 8;

  /** What can make a query give other rows each time that it runs. */
  private static final Pattern UNREPEATABLE =
      Pattern.compile(
          "(?i)\\b(limit|offset|fetch|top|over|window\\w*|tablesample|sample scan|distinct on|(?<!inner )unique|group(ing)?|\\w*aggregate|current_(date|time\\w*)|localtime\\w*)\\b"
              + "|\\b(rand\\w*|\\w*uuid\\w*|nextval|now|sysdate|curdate|\\w+_timestamp)\\s*\\(|'now'"
              // A user's own routine, which alone is quoted, and an assignment to a variable.
              + "|`\\(|:=");

  private static final Pattern ACROSS_ROWS =
      Pattern.compile("(?i)\\b(distinct(row)?(?!\\s+from)|over)\\b");

  private static final Set<Kind> ORDERED =
      EnumSet.of(
          Kind.INTEGER,
          Kind.DECIMAL,
          Kind.TEXT,
          Kind.UUID,
          Kind.DATE,
          Kind.TIMESTAMP,
          Kind.INSTANT,
          Kind.BINARY);

  /** A literal in an engine where a backslash is an ordinary character. */
  protected static final String STANDARD_TEXT = "'(?:[^']++|'')*+'";

  protected final SqlSourceSession session;
  protected final SqlConnection link;

  protected SqlSplitter(SqlSourceSession session) {
    this.session = session;
    this.link = session.link;
  }

  /** An expression that spells the column's value as a literal. */
  protected abstract String spell(Column column);

  /** A regular expression for each literal and word that this engine's bounds may have. */
  protected abstract String boundTerms();

  /** Whether ORDER BY and comparison with a literal agree on this column. */
  protected boolean isOrdered(Column column) {
    return ORDERED.contains(column.type().kind());
  }

  protected boolean comparesRows() {
    return true;
  }

  /** Whether a view or a query, as {@code explain} shows it, may give other rows each time. */
  protected boolean isUnrepeatable(String explained) {
    return UNREPEATABLE.matcher(explained).find();
  }

  /** Whether ranges of a column of this view or query could miss rows, whoever chose it. */
  protected boolean defiesRanges(Selection selection) {
    return false;
  }

  protected final String explain(Selection selection) {
    return requireNonNullElse(selection.query(), "")
        + "\n"
        + session.explain("SELECT * FROM " + session.rows(selection, ChunkPlan.EVERYTHING));
  }

  /** Chunks for a table with no key, by where its rows lie, if the engine can. */
  protected Optional<ChunkPlan> byPosition(Selection selection, Request request) {
    return Optional.empty();
  }

  /** The key of every {@code step}th row. An engine may take them from a sample. */
  protected List<List<String>> bounds(Selection selection, List<Column> key, long step) {
    return everyNth(session.rows(selection, notNull(key)), key, step);
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    return new Size(
        link.number("SELECT count(*) FROM " + session.rows(selection, ChunkPlan.EVERYTHING)), 0);
  }

  @Override
  public final ChunkPlan split(Selection selection, Table base, Request request) {
    if (request.rows() <= request.rowsEach()) {
      return ChunkPlan.whole("small enough");
    }
    if (combinesRows(selection)) {
      return ChunkPlan.whole("its select list looks at more than one row at a time");
    }
    if (base.storage() == Table.Storage.VIEW && defiesRanges(selection)) {
      return ChunkPlan.whole("its columns have no dependable order");
    }
    Column chosen = request.column();
    if (chosen != null) {
      if (!isOrdered(chosen) || request.secret().contains(chosen.name())) {
        throw StoreException.permanent(
            "Column "
                + chosen.name()
                + " cannot split the table: it is masked, or its type has no dependable order.");
      }
      return byKey(selection, List.of(chosen), false, request, request.rowsEach());
    }
    List<Column> key = usable(base, base.bestKey(), request);
    if (!key.isEmpty() && (!key.get(0).nullable() || !base.primaryKey().isEmpty())) {
      return byKey(selection, key, base.bestKey().size() == 1, request, request.rowsEach());
    }
    if (base.storage() == Table.Storage.VIEW) {
      if (isUnrepeatable(explain(selection))) {
        return ChunkPlan.whole(
            "its rows may differ each time that it runs; name a split column to cut it anyway");
      }
      return byScan(selection, base, request);
    }
    return byPosition(selection, request)
        .or(
            () ->
                base.indexes().stream()
                    .map(index -> usable(base, index.columns(), request))
                    .filter(columns -> !columns.isEmpty())
                    .findFirst()
                    .map(columns -> byKey(selection, columns, false, request, request.rowsEach())))
        .orElseGet(() -> byScan(selection, base, request));
  }

  @Override
  public final boolean recognises(
      List<String> chunks, Selection selection, Table base, Set<String> secret) {
    List<String> columns =
        Column.names(base.columns()).stream()
            .filter(name -> !secret.contains(name))
            .map(link.dialect()::quote)
            .toList();
    return chunks.stream().allMatch(new BoundsGrammar(columns, boundTerms())::accepts);
  }

  protected final String notNull(List<Column> key) {
    return key.get(0).nullable()
        ? link.dialect().quote(key.get(0).name()) + " IS NOT NULL"
        : ChunkPlan.EVERYTHING;
  }

  protected final List<List<String>> everyNth(String rows, List<Column> key, long step) {
    String names = link.dialect().list(Column.names(key));
    String query =
        "SELECT %s FROM (SELECT %s, row_number() OVER (ORDER BY %2$s) AS rowferry_n FROM %s) rowferry_keys WHERE rowferry_n > 1 AND %s = 0 ORDER BY rowferry_n"
            .formatted(
                key.stream().map(this::spell).collect(joining(", ")),
                names,
                rows,
                link.dialect().remainder("(rowferry_n - 1)", step));
    return link.query(
        query,
        row -> {
          List<String> bound = new ArrayList<>();
          for (int column = 1; column <= key.size(); column++) {
            bound.add(row.getString(column));
          }
          return bound;
        });
  }

  protected final ChunkPlan byKey(
      Selection selection, List<Column> key, boolean unique, Request request, long step) {
    List<List<String>> bounds =
        (unique ? evenBounds(selection, key.get(0), request) : Optional.<List<List<String>>>empty())
            .orElseGet(() -> bounds(selection, key, step));
    List<String> names = Column.names(key);
    List<String> ranges =
        KeyRanges.of(
            names.stream().map(link.dialect()::quote).toList(),
            key.get(0).nullable(),
            bounds,
            comparesRows());
    return new ChunkPlan(ranges, "ranges of " + String.join(", ", names), false);
  }

  /**
   * Each chunk would get its own DISTINCT, window or aggregate. Only an aggregate makes a row out
   * of none.
   */
  protected boolean combinesRows(Selection selection) {
    String list = selection.projection();
    return list != null
        && (ACROSS_ROWS.matcher(list).find()
            || link.sample("SELECT " + list + "\nFROM " + session.rows(selection, "1 = 0"))
                .isPresent());
  }

  private ChunkPlan byScan(Selection selection, Table base, Request request) {
    long step =
        request.exact()
            ? request.rowsEach()
            : Math.max(request.rowsEach(), request.rows() / MOST_SCANS + 1);
    return base.columns().stream()
        .filter(column -> isOrdered(column) && !request.secret().contains(column.name()))
        .min(Comparator.comparing(column -> column.type().kind() != Kind.INTEGER))
        .map(column -> byKey(selection, List.of(column), false, request, step))
        .orElseGet(() -> ChunkPlan.whole("no column has a dependable order"));
  }

  /** Unique integers with few gaps need no scan: equal spans hold about equal numbers of rows. */
  private Optional<List<List<String>>> evenBounds(
      Selection selection, Column key, Request request) {
    if (key.type().kind() != Kind.INTEGER
        || key.type().has(Trait.LOOSE)
        || selection.isFiltered()) {
      return Optional.empty();
    }
    String rows =
        "("
            + link.dialect().quote(key.name())
            + ") FROM "
            + session.rows(selection, ChunkPlan.EVERYTHING);
    BigInteger least = new BigInteger(link.text("SELECT min" + rows).orElse("0"));
    BigInteger most = new BigInteger(link.text("SELECT max" + rows).orElse("0"));
    if (most.subtract(least).doubleValue() > 1.25 * request.rows()) {
      return Optional.empty();
    }
    BigInteger step = BigInteger.valueOf(request.rowsEach());
    return Optional.of(
        Stream.iterate(least.add(step), bound -> bound.compareTo(most) <= 0, step::add)
            .map(bound -> List.of(bound.toString()))
            .toList());
  }

  /**
   * The leading columns of a key that bounds can be made of. Only the first may be nullable, alone.
   */
  private List<Column> usable(Table base, List<String> key, Request request) {
    List<Column> columns =
        key.stream()
            .map(name -> base.column(name).orElseThrow())
            .takeWhile(column -> isOrdered(column) && !request.secret().contains(column.name()))
            .toList();
    return !columns.isEmpty() && columns.get(0).nullable()
        ? columns.subList(0, 1)
        : columns.stream().takeWhile(column -> !column.nullable()).toList();
  }
}
