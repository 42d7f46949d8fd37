package io.rowferry.connectors.sqlserver;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.source.ChunkPlan;
import io.rowferry.connectors.source.Selection;
import io.rowferry.connectors.sql.SqlSplitter;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.Table;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

final class SqlServerSplitter extends SqlSplitter {
  private static final long EXACT_COUNT_LIMIT = 200_000;
  private static final long PAGE_BYTES = 8192;

  /** The longest key that an index allows. */
  private static final long MAX_KEY_LENGTH = 1700;

  /** Each chunk of a heap scans all of it. */
  private static final int MAX_SCANS = 8;

  /**
   * CHECKSUM only shifts and XORs, so its low bits vary little. Taking it modulo a prime mixes in
   * the other bits.
   */
  private static final int PRIME = 65_521;

  private static final Pattern NONDETERMINISTIC =
      Pattern.compile(
          "(?i)\\b(newid|get(utc)?date|sys(utc)?datetime\\w*|crypt_gen_random|next\\s+value|"
              + SqlServerSource.HIDDEN_DEFINITION
              + ")\\b");
  private static final Pattern TOP = Pattern.compile("(?i)\\btop\\b");

  SqlServerSplitter(SqlServerSource session) {
    super(session);
  }

  @Override
  public Size estimate(Selection selection, Table base) {
    if (base.storage() == Table.Storage.VIEW) {
      return new Size(count(selection), 0);
    }
    String table = connection.dialect().qualified(selection.table());
    long stored =
        connection.number(
            "SELECT SUM(rows) FROM sys.partitions WHERE object_id = OBJECT_ID(?) AND index_id < 2",
            table);
    long bytes =
        PAGE_BYTES
            * connection.number(
                "SELECT SUM(a.used_pages) FROM sys.partitions p JOIN sys.allocation_units a ON a.container_id = p.partition_id WHERE p.object_id = OBJECT_ID(?) AND p.index_id < 2",
                table);
    if (selection.isFiltered()) {
      long rows = count(selection);
      return new Size(rows, bytes / Math.max(1, Math.max(rows, stored)) * rows);
    }
    return new Size(stored > EXACT_COUNT_LIMIT ? stored : count(selection), bytes);
  }

  @Override
  protected String boundTerms() {
    return "%%physloc%%|0x\\p{XDigit}*+|COLLATE \\w++|"
        + "(?:CAST|CONVERT|AS|ABS|CHECKSUM|bigint|uniqueidentifier|n?varchar|date|(?:small)?datetime(?:2|offset)?)\\b|"
        + STANDARD_STRING_LITERAL;
  }

  @Override
  protected String literalExpression(Column column) {
    return SqlServerLiterals.literalExpression(column, connection.dialect().quote(column.name()));
  }

  @Override
  protected boolean isOrdered(Column column) {
    ValueType type = column.type();
    return (type.kind() == Kind.TEXT || type.kind() == Kind.BINARY)
        ? !column.nativeType().isEmpty() && type.length() > 0 && type.length() <= MAX_KEY_LENGTH
        : super.isOrdered(column);
  }

  @Override
  protected boolean supportsRowComparison() {
    return false;
  }

  @Override
  protected boolean isNondeterministic(String explained) {
    return super.isNondeterministic(explained) || NONDETERMINISTIC.matcher(explained).find();
  }

  @Override
  protected boolean combinesRows(Selection selection) {
    return TOP.matcher(requireNonNullElse(selection.projection(), "")).find()
        || super.combinesRows(selection);
  }

  /**
   * Splits by physical location, but only a heap: in a clustered index any page split moves rows.
   * The checksum is cast because ABS overflows on the smallest {@code int}.
   */
  @Override
  protected Optional<ChunkPlan> byPosition(Selection selection, Request request) {
    if (connection
        .text(
            "SELECT 1 FROM sys.indexes WHERE object_id = OBJECT_ID(?) AND index_id = 0",
            connection.dialect().qualified(selection.table()))
        .isEmpty()) {
      return Optional.empty();
    }
    long chunks = Math.min(request.chunks(), request.exact() ? PRIME : MAX_SCANS);
    return Optional.of(
        new ChunkPlan(
            LongStream.range(0, chunks)
                .mapToObj(
                    chunk ->
                        "ABS(CAST(CHECKSUM(%%physloc%%) AS bigint)) % "
                            + PRIME
                            + " % "
                            + chunks
                            + " = "
                            + chunk)
                .toList(),
            "a hash of %%physloc%%",
            true));
  }

  /** COUNT overflows at two billion. */
  private long count(Selection selection) {
    return connection.number(
        "SELECT COUNT_BIG(*) FROM " + session.rows(selection, ChunkPlan.EVERYTHING));
  }
}
