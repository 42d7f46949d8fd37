package io.rowferry.system;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The plans of these jobs are larger than {@link Fleet#MOST_PAYLOAD_BYTES}. */
class ManyTablesTest {
  private static final int GROUP = 100;

  private final Fleet fleet = Fleet.shared();
  private final Database source = TestServers.postgres().createDatabase();
  private final Database sink = TestServers.postgres().createDatabase();

  @Test
  void twoHundredTablesCompleteUnderALowPayloadLimit() throws Exception {
    assertCopies(200);
  }

  @Test
  @Tag("long")
  void fiveThousandTablesComplete() throws Exception {
    assertCopies(5000);
  }

  private void assertCopies(int tables) throws Exception {
    fleet.oneWorker();
    source.execute(
        IntStream.range(0, tables)
            .mapToObj(
                table ->
                    "CREATE TABLE t%1$d (id int PRIMARY KEY, square int); INSERT INTO t%1$d VALUES (%1$d, %1$d * %1$d)"
                        .formatted(table))
            .toArray(String[]::new));
    ObjectNode job = JobRequests.between(source, sink);
    job.withObjectProperty("source").put("tables", "public.*");

    JsonNode status =
        fleet.api.awaitEnd(fleet.api.submit(job), "COMPLETED", Duration.ofMinutes(20));

    assertThat(status.at("/result/tableCount").asInt()).isEqualTo(tables);
    for (int first = 0; first < tables; first += GROUP) {
      String group =
          IntStream.range(first, first + GROUP)
              .mapToObj(table -> "SELECT " + table + " AS origin, * FROM t" + table)
              .collect(joining(" UNION ALL ", "(", ")"));
      assertThat(TestTables.checksum(sink, group)).isEqualTo(TestTables.checksum(source, group));
    }
    TestTables.assertNothingLeft(sink);
  }
}
