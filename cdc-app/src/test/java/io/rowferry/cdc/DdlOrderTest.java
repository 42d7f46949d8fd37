package io.rowferry.cdc;

import static io.rowferry.workflows.stream.TransportType.DIRECT;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/**
 * An Oracle replica runs DDL beside the session's transaction, so DDL would wait for ever on rows
 * that the transaction has written. Here PostgreSQL records whether that could have happened.
 */
@OnTransports(DIRECT)
class DdlOrderTest {

  @Test
  void deletedRowsAreCommittedBeforeTheirTableIsAltered() throws Exception {
    try (StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute(
          "CREATE TABLE t(id int PRIMARY KEY, v int)",
          "INSERT INTO t VALUES (1, 1), (2, 2), (3, 3)");
      rig.part("schemaChanges").put("apply", true).put("policy", "none");
      rig.start();
      rig.catchUp();
      rig.replica.execute(
          "CREATE TABLE seen(number serial, statement text, after_writes boolean)",
          """
        CREATE FUNCTION record_ddl() RETURNS event_trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO public.seen(statement, after_writes) SELECT current_query(), EXISTS (
            SELECT FROM pg_locks WHERE pid = pg_backend_pid()
              AND relation = to_regclass('public.t') AND mode = 'RowExclusiveLock');
        END $$""",
          "CREATE EVENT TRIGGER record_ddl ON ddl_command_start WHEN TAG IN ('ALTER TABLE') EXECUTE FUNCTION record_ddl()",
          "ALTER EVENT TRIGGER record_ddl ENABLE ALWAYS");

      // The replica follows the first change in place. It needs a load after the second.
      rig.source.execute(
          "BEGIN",
          "TRUNCATE t",
          "INSERT INTO t VALUES (4, 4), (5, 5)",
          "ALTER TABLE t ADD note text",
          "INSERT INTO t VALUES (6, 6, 'new')",
          "COMMIT");
      rig.assertEqual();
      rig.source.execute(
          "BEGIN",
          "DELETE FROM t WHERE id = 4",
          "ALTER TABLE t ALTER v TYPE bigint USING v * 10",
          "INSERT INTO t VALUES (7, 7)",
          "COMMIT");
      rig.assertEqual();

      assertThat(
              rig.replicated(
                  "SELECT after_writes, substring(statement FROM 'note|bigint') FROM seen WHERE statement ~ 'note|bigint' ORDER BY number"))
          .containsExactly("f|note", "f|bigint");
      assertThat(rig.replicated("SELECT id, v FROM t ORDER BY id"))
          .containsExactly("5|50", "6|60", "7|7");
    }
  }
}
