package io.rowferry.connectors.duckdb;

import static java.util.Objects.requireNonNull;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Sequence;
import io.rowferry.connectors.table.Sequences;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.Kind;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** DuckDB cannot set a sequence, so one is moved forward by drawing its numbers. */
record DuckDbSequences(DuckDbCatalog catalog) implements Sequences {
  private static final BigInteger MAX_DRAWS = BigInteger.valueOf(1_000_000_000);
  private static final Pattern NEXT_VALUE = Pattern.compile("(?s)nextval\\('((?:[^']|'')*)'\\)");
  private static final Pattern NAME_PART = Pattern.compile("\"((?:[^\"]|\"\")*)\"|[^.\"]+");

  /** Only a sequence's statement shows its next number reliably. */
  private static final Pattern NEXT_NUMBER = Pattern.compile(" START (-?\\d+) (?:NO )?CYCLE;?$");

  @Override
  public Map<String, Sequence> ofColumns(TableName table) {
    Map<String, Sequence> sequences = new HashMap<>();
    catalog
        .defaults(table)
        .forEach(
            (column, value) -> {
              Matcher call = NEXT_VALUE.matcher(value);
              if (call.matches()) {
                find(call.group(1).replace("''", "'"), DuckDbCatalog.schemaOf(table))
                    .ifPresent(sequence -> sequences.put(column, sequence));
              }
            });
    return sequences;
  }

  /** Moves each of the table's sequences past the values of its column. */
  void advance(TableName name) {
    Map<String, Sequence> sequences = ofColumns(name);
    if (sequences.isEmpty()) {
      return;
    }
    DuckDbDialect dialect = catalog.dialect();
    dialect.beforeWrite();
    for (Column column : catalog.describe(name).columns()) {
      Sequence sequence = sequences.get(column.name());
      if (sequence != null && column.type().kind() == Kind.INTEGER) {
        catalog
            .connection()
            .text(
                "SELECT %s(%s) FROM %s HAVING count(%2$s) > 0"
                    .formatted(
                        sequence.ascends() ? "max" : "min",
                        dialect.quote(column.name()),
                        dialect.qualified(name)))
            .map(BigInteger::new)
            .filter(sequence::isBehind)
            .ifPresent(requireNonNull(sequence.mover()));
      }
    }
  }

  /** A name without a schema is looked up in the table's schema first, as DuckDB does. */
  private Optional<Sequence> find(String written, String tableSchema) {
    List<String> parts =
        NAME_PART
            .matcher(written)
            .results()
            .map(part -> part.group(1) == null ? part.group() : part.group(1).replace("\"\"", "\""))
            .toList();
    String name = parts.get(parts.size() - 1);
    return Stream.of(
            parts.size() > 1 ? parts.get(parts.size() - 2) : tableSchema,
            DuckDbCatalog.DEFAULT_SCHEMA)
        .flatMap(schema -> state(new TableName(schema, name)).stream())
        .findFirst()
        .map(
            state ->
                new Sequence(
                    state.name().toString(),
                    state.next().subtract(state.step()),
                    state.step().signum() > 0,
                    to -> move(state.name(), to),
                    null));
  }

  private record State(TableName name, BigInteger next, BigInteger step) {}

  private Optional<State> state(TableName name) {
    return catalog
        .connection()
        .query(
            "SELECT sql, increment_by FROM duckdb_sequences() WHERE database_name = current_database()"
                + " AND lower(schema_name) = lower(?) AND lower(sequence_name) = lower(?)",
            row -> {
              Matcher next = NEXT_NUMBER.matcher(row.getString(1));
              if (!next.find()) {
                throw StoreException.permanent("DuckDB does not show where " + name + " stands.");
              }
              return new State(
                  name, new BigInteger(next.group(1)), BigInteger.valueOf(row.getLong(2)));
            },
            name.schema(),
            name.name())
        .stream()
        .findFirst();
  }

  private void move(TableName name, BigInteger to) {
    DuckDbDialect dialect = catalog.dialect();
    dialect.beforeWrite();
    State state = state(name).orElseThrow();
    BigInteger draws = to.subtract(state.next()).add(state.step()).divide(state.step());
    if (draws.compareTo(MAX_DRAWS) > 0) {
      throw StoreException.permanent(
          "The sequence %s is too far behind %s for DuckDB to move it. Create it again with that start, or give --sink-keep-sequences."
              .formatted(name, to));
    }
    if (draws.signum() > 0) {
      catalog
          .connection()
          .number(
              "SELECT count(nextval(%s)) FROM range(%s)"
                  .formatted(dialect.literal(dialect.qualified(name)), draws));
    }
  }
}
