package io.rowferry.benchmark;

import io.rowferry.cli.copy.NumberFormats;
import io.rowferry.servers.PostgresServer;
import java.util.List;
import java.util.stream.IntStream;

/** A typical business table: ten columns of common types, some NULLs, about 180 bytes a row. */
final class OrdersDataset {
  static final String CREATE =
      """
      CREATE TABLE orders (
        id bigint PRIMARY KEY, customer_id integer NOT NULL, status varchar(12) NOT NULL,
        amount numeric(12, 2) NOT NULL, weight double precision, paid boolean NOT NULL,
        ordered_on date NOT NULL, updated_at timestamp(6) NOT NULL,
        reference char(32) NOT NULL, note text)""";

  /** A digest of every value. {@link MysqlTable#checksum} gives the same for the same rows. */
  private static final String PORTABLE_CHECKSUM =
      """
    SELECT count(*) || ' ' || sum(('x' || left(encode(sha256(convert_to(concat_ws('|', id, customer_id, status, amount,
      coalesce(weight * 16, -1)::bigint, paid::int, ordered_on, to_char(updated_at, 'YYYY-MM-DD HH24:MI:SS.US'),
      reference, coalesce(note, '-')), 'UTF8')), 'hex'), 8))::bit(32)::bigint) FROM orders""";

  private OrdersDataset() {}

  static ScenarioEndpoint portable(PostgresTable orders) {
    return new EndpointVariant(
        orders.database(), () -> orders.run(PORTABLE_CHECKSUM), orders::reset);
  }

  /** Conditions that each take an equal range of the ids, which run from 1. */
  static List<String> ranges(long rows, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            part ->
                "id > %d AND id <= %d".formatted(rows * part / count, rows * (part + 1) / count))
        .toList();
  }

  static PostgresTable filled(PostgresServer server, long rows) {
    System.err.println("Generating " + NumberFormats.count(rows, "row") + "...");
    String fill =
        """
        INSERT INTO orders
        SELECT id, noise %% 100000,
               CASE noise %% 4 WHEN 0 THEN 'open' WHEN 1 THEN 'paid' WHEN 2 THEN 'packed'
                               ELSE 'delivered' END,
               noise %% 9999991 * 0.01,
               nullif(noise %% 10, 0) * (noise %% 1009) / 16.0,
               noise %% 5 < 2,
               make_date(2021, 1, 1) + noise %% 1800,
               make_timestamp(2025, 1, 1, 0, 0, 0) + id * interval '750013 microseconds',
               md5('order' || id),
               CASE WHEN noise %% 7 > 0
                    THEN 'Für Kunde ' || id || ': ' || left(repeat('handle with care, ', 5), 22 + noise %% 61)
               END
        FROM (SELECT id, hashint8(id) & 2147483647 AS noise
              FROM generate_series(1::bigint, %d) id) numbers"""
            .formatted(rows);
    return PostgresTable.create(
        server, "orders", CREATE, fill, "VACUUM (FREEZE, ANALYZE) orders", "CHECKPOINT");
  }
}
