package io.rowferry.connectors.oracle;

import static io.rowferry.connectors.oracle.StandInDatabase.run;

import io.rowferry.connectors.oracle.StandInProxies.Call;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import oracle.jdbc.OracleConnection;

/** One session. It emulates the statements that H2 lacks, and passes the rest to H2. */
final class StandInSession {
  private static final String NOTHING = "SET @nothing = 0";
  private static final Pattern BLOCK = Pattern.compile("BEGIN|DECLARE");
  private static final Pattern DDL = Pattern.compile("CREATE|ALTER|DROP|TRUNCATE");
  private static final int PRESENT = -1;

  private final StandInDatabase database;
  private final boolean privileged;
  private final Connection own;
  private final String id;
  private int snapshot = PRESENT;

  StandInSession(StandInDatabase database, boolean privileged) throws SQLException {
    this.database = database;
    this.privileged = privileged;
    own = database.open();
    id = run(own, "SELECT SESSION_ID()");
  }

  Connection connection() {
    return StandInProxies.of(
        OracleConnection.class,
        call -> {
          switch (call.name()) {
            case "createStatement" -> {
              return statement();
            }
            case "prepareStatement" -> {
              return prepared((String) call.arguments()[0]);
            }
            case "unwrap" -> {
              return connection();
            }
            case "cancel" -> database.runApart("CALL CANCEL_SESSION(" + id + ")");
            case "abort" -> database.runApart("CALL ABORT_SESSION(" + id + ")");
            case "close" -> {
              if (!own.isClosed()) {
                // Oracle's driver also commits on close.
                own.commit();
                own.close();
              }
            }
            default -> {
              return call.on(own);
            }
          }
          return null;
        });
  }

  /**
   * H2's statement is created on execution, because the SQL determines which H2 session runs it.
   */
  private Statement statement() throws SQLException {
    Statement[] statement = {own.createStatement()};
    return StandInProxies.of(
        Statement.class,
        call -> {
          if (call.name().startsWith("execute")) {
            String sql = (String) call.arguments()[0];
            OracleGrammar.check(sql);
            call.arguments()[0] = perform(sql, List.of());
            statement[0].close();
            statement[0] = sessionFor(sql).createStatement();
          }
          return StandInProxies.described(call.on(statement[0]));
        });
  }

  private PreparedStatement prepared(String sql) throws SQLException {
    OracleGrammar.check(sql);
    boolean block = BLOCK.matcher(sql).lookingAt();
    PreparedStatement statement =
        sessionFor(sql).prepareStatement(block ? NOTHING : perform(sql, List.of()));
    List<Object> parameters = new ArrayList<>();
    return StandInProxies.of(
        PreparedStatement.class,
        call -> {
          if (block && call.name().equals("setObject")) {
            return parameters.add(call.arguments()[1]);
          } else if (block && call.name().equals("execute")) {
            perform(sql, parameters);
          }
          return StandInProxies.described(bound(call).on(statement));
        });
  }

  private static Call bound(Call call) throws SQLException {
    if (call.name().matches("setObject|setBytes")) {
      call.arguments()[1] = StandInProxies.forH2(call.arguments()[1]);
    } else if (call.name().equals("setNull")) {
      call.arguments()[1] = Types.NULL;
    }
    return call;
  }

  private Connection sessionFor(String sql) throws SQLException {
    return snapshot == PRESENT || BLOCK.matcher(sql).lookingAt()
        ? own
        : database.snapshot(snapshot);
  }

  /** Emulates what H2 cannot do, and returns the SQL that H2 should then run. */
  private String perform(String sql, List<Object> parameters) throws SQLException {
    if (!privileged && (sql.contains("DBMS_FLASHBACK") || sql.contains("gv$session"))) {
      throw StandInErrors.of(sql.contains("gv$session") ? 942 : 904, "not granted");
    }
    if (snapshot != PRESENT
        && !sql.startsWith("SELECT")
        && !sql.contains("DBMS_FLASHBACK.DISABLE")) {
      throw StandInErrors.of(8182, "operation not supported while in Flashback mode");
    }
    if (BLOCK.matcher(sql).lookingAt()) {
      call(sql, parameters);
    } else if (sql.startsWith("ALTER SYSTEM KILL SESSION")) {
      database.runApart("CALL ABORT_SESSION(" + sql.replaceAll(".*'(\\d+),.*", "$1") + ")");
    } else if (sql.contains("GET_SYSTEM_CHANGE_NUMBER")) {
      return "SELECT " + database.takeSnapshot();
    } else if (!DDL.matcher(sql).lookingAt()) {
      return StandInSql.forH2(sql);
    } else if (!sql.startsWith("ALTER SESSION")) {
      database.define(own, sql);
    }
    return NOTHING;
  }

  private void call(String block, List<Object> parameters) throws SQLException {
    if (block.contains("AUTONOMOUS_TRANSACTION; BEGIN EXECUTE IMMEDIATE")) {
      OracleGrammar.check((String) parameters.get(0));
      // This fails if the session has been killed, as it would on Oracle.
      run(own, NOTHING);
      database.runApart((String) parameters.get(0));
    } else if (block.contains("GATHER_TABLE_STATS")) {
      String table = parameters.get(0) + "." + parameters.get(1);
      database.runApart(
          "COMMENT ON TABLE " + table + " IS '" + run(own, "SELECT count(*) FROM " + table) + "'");
    } else if (block.contains("SET_CLIENT_INFO")) {
      database.runApart(
          "MERGE INTO marks KEY (sid) VALUES ("
              + id
              + ", '"
              + (parameters.isEmpty() ? "" : parameters.get(0))
              + "')");
    } else if (block.contains("ENABLE_AT_SYSTEM_CHANGE_NUMBER")) {
      int number = ((Number) parameters.get(0)).intValue();
      database.checkSnapshot(number);
      snapshot = number;
    } else if (block.contains("DBMS_FLASHBACK.DISABLE")) {
      snapshot = PRESENT;
    } else {
      throw StandInErrors.of(6550, "the stand-in does not know " + block);
    }
  }
}
