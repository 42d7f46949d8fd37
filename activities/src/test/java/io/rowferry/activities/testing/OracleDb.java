package io.rowferry.activities.testing;

import io.rowferry.connectors.oracle.StandInSql;
import io.rowferry.connectors.source.SqlText;
import io.rowferry.servers.Database;
import java.math.BigDecimal;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@link Db} does differently on Oracle. */
public final class OracleDb {
  public static final String VARIABLE = "ROWFERRY_TEST_ORACLE_URL";

  static final String SETTINGS =
      "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'"
          + " NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZR' NLS_NUMERIC_CHARACTERS = '.,'";
  static final String OWN = " WHERE owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')";

  private static final Pattern URL = Pattern.compile("(?i)(jdbc:oracle:thin:)sys/(.+)(@.+)");
  private static final Pattern VALUES = Pattern.compile("(?s)(INSERT INTO .+? VALUES )(.*)");
  private static final Pattern CAPITALS =
      Pattern.compile("\\b(?!(NOT|NULL|NUL|SQL|ORA)\\b)[A-Z][A-Z_\\d]*\\b");

  /** A pattern, then what takes its place. */
  private static final List<List<String>> WORDS =
      List.of(
          List.of("\\{timestamp}", "TIMESTAMP(6)"),
          List.of("\\{float}", "BINARY_FLOAT"),
          List.of("\\{double}|double precision", "BINARY_DOUBLE"),
          List.of("\\{blob}", "BLOB"),
          List.of("\\{string}", "VARCHAR2(4000)"),
          List.of("\\{uuid( cast)?}", "VARCHAR2(36)"),
          List.of("\\{identity}", "int GENERATED ALWAYS AS IDENTITY PRIMARY KEY"),
          List.of("\\bboolean\\b", "NUMBER(1)"),
          List.of("\\bsmallint\\b", "NUMBER(5)"),
          List.of("\\bint\\b", "NUMBER(10)"),
          List.of("\\bbigint\\b", "NUMBER(19)"),
          List.of("\\bvarchar\\((\\d+)\\)", "VARCHAR2($1 CHAR)"),
          List.of("\\btime\\(\\d\\)", "VARCHAR2(20)"),
          List.of("\\btext\\b", "CLOB"),
          List.of("\\bSTORED\\b", "VIRTUAL"),
          List.of("\\baudit\\b", "\"AUDIT\""),
          List.of("(\\w+) % (\\d+)", "MOD($1, $2)"),
          List.of("LIMIT (\\d+)", "FETCH FIRST $1 ROWS ONLY"));

  private OracleDb() {}

  /** A new user. Only SYS may grant what is SYS's own. */
  static Database createDatabase() {
    Matcher url = URL.matcher(System.getenv(VARIABLE));
    if (!url.matches()) {
      throw new IllegalStateException(
          VARIABLE + " must look like jdbc:oracle:thin:sys/PASSWORD@//HOST:1521/SERVICE.");
    }
    String address = url.group(1) + url.group(3);
    String user =
        "TEST_"
            + HexFormat.of()
                .withUpperCase()
                .toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    String password = "p" + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    try {
      new Database("", address, "sys as sysdba", url.group(2))
          .execute(
              "CREATE USER " + user + " IDENTIFIED BY " + password,
              "GRANT CREATE SESSION, CREATE TABLE, CREATE VIEW, CREATE SEQUENCE, CREATE TRIGGER, UNLIMITED TABLESPACE, ALTER SYSTEM TO "
                  + user,
              "GRANT EXECUTE ON DBMS_FLASHBACK TO " + user,
              "GRANT SELECT ON GV_$SESSION TO " + user);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return new Database(user, address, user, password);
  }

  /** A quoted word is put in capitals too, as the connector does when it makes a name. */
  static String spell(String sql) {
    return StandInSql.outsideQuotes(
        Pattern.compile("(?<=[ (])\"\\w+\"")
            .matcher(sql)
            .replaceAll(name -> name.group().toUpperCase(Locale.ROOT)),
        text -> {
          String spelt = text;
          for (List<String> words : WORDS) {
            spelt = spelt.replaceAll(words.get(0), words.get(1));
          }
          return spelt;
        });
  }

  /** Before 23ai, VALUES takes one row. */
  static List<String> singly(String sql) {
    Matcher insert = VALUES.matcher(sql);
    return insert.matches()
        ? SqlText.items(insert.group(2)).stream().map(row -> insert.group(1) + row).toList()
        : List.of(sql);
  }

  /** A NUMBER has no scale of its own. */
  static String cell(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    if (value instanceof Blob || value instanceof byte[]) {
      return "0x" + HexFormat.of().formatHex(row.getBytes(column));
    }
    return value instanceof BigDecimal number
        ? number.stripTrailingZeros().toPlainString()
        : value == null ? "<null>" : row.getString(column);
  }

  static String withSmallNames(String text) {
    return CAPITALS.matcher(text).replaceAll(name -> name.group().toLowerCase(Locale.ROOT));
  }
}
