package io.rowferry.benchmark;

import io.rowferry.servers.PostgresServer;

/** A typical business table: ten columns of common types, some NULLs, about 180 bytes a row. */
final class Orders {
  static final String CREATE =
      """
      CREATE TABLE orders (
        id bigint PRIMARY KEY, customer_id integer NOT NULL, status varchar(12) NOT NULL,
        amount numeric(12, 2) NOT NULL, weight double precision, paid boolean NOT NULL,
        ordered_on date NOT NULL, updated_at timestamp(6) NOT NULL,
        reference char(32) NOT NULL, note text)""";

  private Orders() {}

  static PostgresTable filled(PostgresServer server, long rows) {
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
