package io.rowferry.connectors.oracle;

import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.source.Snapshots;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

final class OracleSplitter extends SqlSplitter {
  private static final long EXACT_COUNT_LIMIT = 200_000;

  /** Each hash chunk scans the whole table. */
  private static final long MAX_HASHES = 8;

  /** Keeps a bound, with its quotes and escapes, within the 4,000 bytes allowed in a literal. */
  private static final long MAX_BOUND_LENGTH = 750;

  private static final Pattern NONDETERMINISTIC =
      Pattern.compile(
          "(?i)\\b(rownum|sample|sysdate|systimestamp|sys_guid|dbms_random|nextval|connect\\s+by)\\b");

  OracleSplitter(OracleSource session) {
    super(session);
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    if (base.storage() == Table.Storage.VIEW) {
      return super.estimate(selection, base);
    }
    long[] analysed =
        connection
            .query(
                "SELECT num_rows, avg_row_len FROM all_tables WHERE owner = ? AND table_name = ?",
                row -> new long[] {row.getLong(1), row.getLong(2)},
                selection.table().schema(),
                selection.table().name())
            .get(0);
    long rows =
        analysed[0] > EXACT_COUNT_LIMIT && !selection.isFiltered()
            ? analysed[0]
            : super.estimate(selection, base).rows();
    return new Size(rows, rows * analysed[1]);
  }

  @Override
  protected String boundTerms() {
    return "(?:TO_DATE|TO_TIMESTAMP|HEXTORAW|UNISTR|ORA_HASH|ROWID)\\b|" + STANDARD_STRING_LITERAL;
  }

  @Override
  protected String literalExpression(Column column) {
    String name = connection.dialect().quote(column.name());
    if (column.type().kind() == Kind.TIMESTAMP) {
      boolean date = column.nativeType().equals("DATE");
      return "'TO_%s(''' || TO_CHAR(%s, '%3$s') || ''', ''%3$s'')'"
          .formatted(
              date ? "DATE" : "TIMESTAMP", name, "SYYYY-MM-DD HH24:MI:SS" + (date ? "" : ".FF9"));
    }
    if (column.type().kind() == Kind.BINARY) {
      return "'HEXTORAW(''' || RAWTOHEX(" + name + ") || ''')'";
    }
    if (column.type().kind() != Kind.TEXT) {
      return "TO_CHAR(" + name + ", 'TM9')";
    }
    // Use UNISTR for national text, because SQL text is converted to the database's character set,
    // even inside N'...'.
    return column.nativeType().startsWith("N")
        ? "'UNISTR(''' || REPLACE(ASCIISTR(" + name + "), '''', '''''') || ''')'"
        : "'''' || REPLACE(" + name + ", '''', '''''') || ''''";
  }

  @Override
  protected boolean isOrdered(Column column) {
    return super.isOrdered(column)
        && column.type().kind() != Kind.INSTANT
        && !OracleTypes.isLob(column)
        && column.type().length() <= MAX_BOUND_LENGTH;
  }

  @Override
  protected boolean supportsRowComparison() {
    return false;
  }

  /** ROWNUM counts too, because each chunk would number its rows separately. */
  @Override
  protected boolean combinesRows(Selection selection) {
    return SqlText.mentions(selection.projection() + " " + selection.filter(), "rownum")
        || super.combinesRows(selection);
  }

  @Override
  protected boolean isNondeterministic(String explained) {
    return NONDETERMINISTIC.matcher(explained).find() || super.isNondeterministic(explained);
  }

  /**
   * Splits by a hash of ROWID. Without a snapshot, this is safe only if an update cannot move a
   * row.
   */
  @Override
  protected Optional<ChunkPlan> byPosition(Selection selection, Request request) {
    boolean rowIdsStable =
        connection
            .text(
                "SELECT row_movement FROM all_tables WHERE owner = ? AND table_name = ? AND iot_type IS NULL",
                selection.table().schema(),
                selection.table().name())
            .filter(movement -> movement.equals("DISABLED") || session.has(Snapshots.class))
            .isPresent();
    if (!rowIdsStable) {
      return Optional.empty();
    }
    int chunks =
        (int) (request.exact() ? request.chunks() : Math.min(MAX_HASHES, request.chunks()));
    // ORA_HASH takes the highest bucket number, which is one less than the number of buckets.
    return Optional.of(
        new ChunkPlan(
            IntStream.range(0, chunks)
                .mapToObj(bucket -> "ORA_HASH(ROWID, " + (chunks - 1) + ") = " + bucket)
                .toList(),
            "hashes of ROWID",
            true));
  }
}
