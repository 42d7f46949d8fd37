package io.rowferry.connectors.oracle;

import static io.rowferry.testkit.StoreFeature.ENFORCED_DECIMAL_PRECISION;
import static io.rowferry.testkit.StoreFeature.ENFORCED_LENGTHS;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_FLOATS;
import static io.rowferry.testkit.StoreFeature.LONG_NAMES;
import static io.rowferry.testkit.StoreFeature.NUL_CHARACTERS;

import io.rowferry.connectors.source.SqlText;
import io.rowferry.servers.Database;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import java.math.BigDecimal;
import java.sql.Blob;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Oracle, for tests: a real server, or the stand-in that runs in this JVM. */
public enum OracleTestDialect implements TestDialect {
  ORACLE,
  ORACLE_STAND_IN;

  public static final String VARIABLE = "ROWFERRY_TEST_ORACLE_URL";

  private static final String SETTINGS =
      "ALTER SESSION SET NLS_DATE_FORMAT = 'YYYY-MM-DD HH24:MI:SS' NLS_TIMESTAMP_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF'"
          + " NLS_TIMESTAMP_TZ_FORMAT = 'YYYY-MM-DD HH24:MI:SS.FF TZR' NLS_NUMERIC_CHARACTERS = '.,'";
  private static final String OWN = " WHERE owner = SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')";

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

  @Override
  public Database createDatabase() {
    return this == ORACLE ? createUser() : StandInDriver.createDatabase();
  }

  @Override
  public Set<StoreFeature> features() {
    return EnumSet.of(
        NUL_CHARACTERS, ENFORCED_LENGTHS, FOUR_BYTE_FLOATS, ENFORCED_DECIMAL_PRECISION, LONG_NAMES);
  }

  @Override
  public String sessionSettings() {
    return SETTINGS;
  }

  @Override
  public String insertSeries(String table, int rows, String selectList) {
    return "INSERT INTO %s SELECT %s FROM (SELECT LEVEL n FROM dual CONNECT BY LEVEL <= %d)"
        .formatted(table, selectList, rows);
  }

  @Override
  public List<String> insertLogTrigger(String table, String log) {
    return List.of(
        "CREATE TRIGGER logs AFTER INSERT ON %s FOR EACH ROW BEGIN INSERT INTO %s VALUES (:NEW.id); END;"
            .formatted(table, log));
  }

  @Override
  public String tablesQuery() {
    return "SELECT lower(table_name) FROM all_tables" + OWN + " AND dropped = 'NO'";
  }

  @Override
  public String indexesQuery(String table) {
    return "SELECT lower(index_name) FROM all_indexes%1$s AND index_type <> 'LOB' AND lower(table_name) = '%2$s' AND index_name NOT IN (SELECT index_name FROM all_constraints%1$s AND constraint_type = 'P')"
        .formatted(OWN, table);
  }

  @Override
  public String parentsQuery(String table) {
    return "SELECT (SELECT lower(table_name) FROM all_constraints p WHERE p.owner = k.r_owner AND p.constraint_name = k.r_constraint_name) FROM all_constraints k%s AND constraint_type = 'R' AND status = 'ENABLED' AND validated = 'VALIDATED' AND lower(table_name) = '%s'"
        .formatted(OWN, table);
  }

  @Override
  public String analysedRowsQuery(String table) {
    return "SELECT num_rows FROM all_tables%s AND lower(table_name) = '%s'".formatted(OWN, table);
  }

  /** Connects as SYS, because only SYS may grant access to its own packages and views. */
  private static Database createUser() {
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
              "GRANT SELECT ON SYS.REDACTION_COLUMNS TO " + user,
              "GRANT SELECT ON GV_$SESSION TO " + user);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    return new Database(user, address, user, password);
  }

  /** Quoted names are put in capitals too, as the connector does when it creates a name. */
  @Override
  public String translate(String sql) {
    return StandInSql.outsideQuotes(
        Pattern.compile("(?<=[ (])\"\\w+\"")
            .matcher(sql)
            .replaceAll(name -> name.group().toUpperCase(Locale.ROOT)),
        text -> {
          String translated = text;
          for (List<String> words : WORDS) {
            translated = translated.replaceAll(words.get(0), words.get(1));
          }
          return translated;
        });
  }

  /** Before 23ai, VALUES takes one row. */
  @Override
  public List<String> split(String sql) {
    Matcher insert = VALUES.matcher(sql);
    return insert.matches()
        ? SqlText.items(insert.group(2)).stream().map(row -> insert.group(1) + row).toList()
        : List.of(sql);
  }

  /** A NUMBER has no scale of its own. */
  @Override
  public String cell(ResultSet row, int column) throws SQLException {
    Object value = row.getObject(column);
    if (value instanceof Blob || value instanceof byte[]) {
      return "0x" + HexFormat.of().formatHex(row.getBytes(column));
    }
    return value instanceof BigDecimal number
        ? number.stripTrailingZeros().toPlainString()
        : value == null ? "<null>" : row.getString(column);
  }

  @Override
  public String lowerCaseNames(String text) {
    return CAPITALS.matcher(text).replaceAll(name -> name.group().toLowerCase(Locale.ROOT));
  }
}
