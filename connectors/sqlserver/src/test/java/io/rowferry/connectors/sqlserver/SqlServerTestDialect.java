package io.rowferry.connectors.sqlserver;

import static io.rowferry.testkit.StoreFeature.CASE_SENSITIVE_TABLE_NAMES;
import static io.rowferry.testkit.StoreFeature.DATES_WITHOUT_TIME;
import static io.rowferry.testkit.StoreFeature.DECIMAL_SCALE;
import static io.rowferry.testkit.StoreFeature.EMPTY_STRINGS;
import static io.rowferry.testkit.StoreFeature.ENFORCED_DECIMAL_PRECISION;
import static io.rowferry.testkit.StoreFeature.ENFORCED_LENGTHS;
import static io.rowferry.testkit.StoreFeature.ENFORCED_TIME_PRECISION;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_FLOATS;
import static io.rowferry.testkit.StoreFeature.FOUR_BYTE_INTEGERS;
import static io.rowferry.testkit.StoreFeature.LONG_NAMES;
import static io.rowferry.testkit.StoreFeature.NUL_CHARACTERS;
import static io.rowferry.testkit.StoreFeature.PROLEPTIC_GREGORIAN_CALENDAR;
import static io.rowferry.testkit.StoreFeature.QUOTES_IN_NAMES;
import static io.rowferry.testkit.StoreFeature.TRIGGER_SUPPRESSION;
import static io.rowferry.testkit.StoreFeature.UNBOUNDED_DECIMALS;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.sqlserver.standin.SqlServerStandIn;
import io.rowferry.servers.Database;
import io.rowferry.testkit.Db;
import io.rowferry.testkit.StoreFeature;
import io.rowferry.testkit.TestDialect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** SQL Server, for tests: a real server, or the stand-in that runs in this JVM. */
public enum SqlServerTestDialect implements TestDialect {
  SQLSERVER,
  SQLSERVER_STAND_IN;

  public static final String VARIABLE = "ROWFERRY_TEST_SQLSERVER_URL";

  private static final Pattern ACCOUNT = Pattern.compile("(?i);(user|password)=([^;]*)");
  private static final Pattern QUOTED =
      Pattern.compile("\"(?:[^\"]|\"\")*+\"|\\[(?:[^]]|]])*+]|N?'(?:[^']|'')*+'");

  /** A pattern, then what takes its place. */
  private static final List<List<String>> WORDS =
      List.of(
          List.of("\\{timestamp}", "datetime2(6)"),
          List.of("\\{float}", "real"),
          List.of("\\{double}", "float"),
          List.of("\\{blob}", "varbinary(max)"),
          List.of("\\bvarchar\\(", "nvarchar("),
          List.of("\\{string}|\\btext\\b", "nvarchar(max)"),
          List.of("\\{uuid( cast)?}", "uniqueidentifier"),
          List.of("\\{identity}", "int IDENTITY(1,1) PRIMARY KEY"),
          List.of("\\bboolean\\b", "bit"),
          List.of("int GENERATED ALWAYS (AS \\([^)]*\\)) STORED", "$1 PERSISTED"),
          List.of("\\|\\| (n\\b|\\([^()]*\\))", "+ CAST($1 AS nvarchar(40))"),
          List.of("^SELECT (.*) LIMIT (\\d+)", "SELECT TOP $2 $1"),
          List.of("^CREATE TABLE (\\w+) AS SELECT \\*", "SELECT * INTO $1"),
          // A unique constraint takes only one NULL.
          List.of(
              "^(CREATE TABLE t\\(k int) UNIQUE(.*)",
              "$1$2; CREATE UNIQUE INDEX k ON t(k) WHERE k IS NOT NULL"));

  @Override
  public Database createDatabase() {
    Database database = this == SQLSERVER ? createOnServer() : SqlServerStandIn.createDatabase();
    new Db(this, database).run("ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON");
    return database;
  }

  @Override
  public Set<StoreFeature> features() {
    return EnumSet.of(
        EMPTY_STRINGS,
        NUL_CHARACTERS,
        ENFORCED_LENGTHS,
        FOUR_BYTE_INTEGERS,
        FOUR_BYTE_FLOATS,
        ENFORCED_DECIMAL_PRECISION,
        DECIMAL_SCALE,
        UNBOUNDED_DECIMALS,
        DATES_WITHOUT_TIME,
        ENFORCED_TIME_PRECISION,
        PROLEPTIC_GREGORIAN_CALENDAR,
        LONG_NAMES,
        QUOTES_IN_NAMES,
        CASE_SENSITIVE_TABLE_NAMES,
        TRIGGER_SUPPRESSION);
  }

  @Override
  public String sessionSettings() {
    return "SET QUOTED_IDENTIFIER ON";
  }

  @Override
  public String insertSeries(String table, int rows, String selectList) {
    return "INSERT INTO %s SELECT %s FROM (SELECT value AS n FROM GENERATE_SERIES(1, %d)) g"
        .formatted(table, selectList, rows);
  }

  @Override
  public List<String> insertLogTrigger(String table, String log) {
    return List.of(
        "CREATE TRIGGER logs ON %s AFTER INSERT AS INSERT INTO %s SELECT id FROM inserted"
            .formatted(table, log));
  }

  @Override
  public String tablesQuery() {
    return "SELECT name FROM sys.tables";
  }

  @Override
  public String indexesQuery(String table) {
    return "SELECT name FROM sys.indexes WHERE index_id > 0 AND is_primary_key = 0 AND is_disabled = 0 AND object_id = OBJECT_ID('%s')"
        .formatted(table);
  }

  @Override
  public String parentsQuery(String table) {
    return "SELECT OBJECT_NAME(referenced_object_id) FROM sys.foreign_keys WHERE is_not_trusted = 0 AND parent_object_id = OBJECT_ID('%s')"
        .formatted(table);
  }

  @Override
  public String analysedRowsQuery(String table) {
    return this == SQLSERVER
        ? "SELECT rows FROM sys.dm_db_stats_properties(OBJECT_ID('" + table + "'), 1)"
        : "SELECT rows FROM sys.analysed WHERE name = '" + table + "'";
  }

  /** The database has a case-sensitive collation, as the contract's other stores do. */
  private static Database createOnServer() {
    String given = System.getenv(VARIABLE);
    Map<String, String> account =
        ACCOUNT
            .matcher(given)
            .results()
            .collect(toMap(part -> part.group(1).toLowerCase(Locale.ROOT), part -> part.group(2)));
    if (account.size() != 2) {
      throw new IllegalStateException(
          VARIABLE + " must look like jdbc:sqlserver://HOST:1433;user=sa;password=PASSWORD.");
    }
    String url = ACCOUNT.matcher(given).replaceAll("");
    String name =
        "rowferry_test_" + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    createOn(new Database("", url, account.get("user"), account.get("password")), name);
    return new Database(
        name,
        url.replaceFirst(";?$", ";databaseName=" + name),
        account.get("user"),
        account.get("password"));
  }

  /** A text without N before it would pass through a code page. */
  @Override
  public String translate(String sql) {
    StringBuilder translated = new StringBuilder();
    int after = 0;
    for (Matcher quoted = QUOTED.matcher(sql); quoted.find(); after = quoted.end()) {
      translated
          .append(words(sql.substring(after, quoted.start())))
          .append(quoted.group().startsWith("'") ? "N" : "")
          .append(quoted.group());
    }
    return translated + words(sql.substring(after));
  }

  /** As the other stores print a UUID, and a time of six digits. */
  @Override
  public String cell(ResultSet row, int column) throws SQLException {
    if (row.getObject(column) instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    }
    String text = requireNonNullElse(row.getString(column), "<null>");
    return row.getMetaData().getColumnTypeName(column).equals("uniqueidentifier")
        ? text.toLowerCase(Locale.ROOT)
        : text.replaceFirst("(:\\d\\d\\.\\d{6})0$", "$1");
  }

  private static String words(String text) {
    String translated = text;
    for (List<String> words : WORDS) {
      translated = translated.replaceAll(words.get(0), words.get(1));
    }
    return translated;
  }

  /** One at a time, since each locks the database {@code model}. */
  private static synchronized void createOn(Database server, String name) {
    try {
      server.execute("CREATE DATABASE " + name + " COLLATE Latin1_General_100_BIN2");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
