package io.rowferry.connectors.sqlserver.standin;

import com.alibaba.druid.DbType;
import com.alibaba.druid.sql.SQLUtils;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.AbstractJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.apache.shardingsphere.sql.parser.autogen.SQLServerStatementLexer;
import org.apache.shardingsphere.sql.parser.autogen.SQLServerStatementParser;

/**
 * Parsers of T-SQL that owe nothing to the stand-in. ShardingSphere's is the strictest, and gets
 * all that it knows; Druid's gets the procedural statements, and JSqlParser a few clauses.
 */
public final class TransactSqlGrammar {
  private static final Pattern DRIVERS_OWN =
      Pattern.compile(
          "set implicit_|IF @@TRANCOUNT > 0|sp_executesql|select collation_name|INSERT BULK");
  private static final Pattern PROCEDURAL = Pattern.compile("IF|SET|EXEC|DECLARE");
  private static final Pattern RARE =
      Pattern.compile(
          "ABLE TRIGGER|^CREATE .*INDEX .* WHERE|PRIMARY KEY .* DESC| COLLATE \\w+ AS ");

  /** T-SQL that the parsers lack, and what takes its place so that the rest is parsed. */
  private static final Map<String, String> UNKNOWN =
      Map.of(
          "(IDENTITY \\( \\d+ ,) -",
          "$1",
          "%%physloc%%",
          "physloc",
          "KILL \\d+$",
          "COMMIT TRANSACTION",
          "^DBCC CHECKIDENT .*",
          "COMMIT TRANSACTION",
          " WITH \\( TABLOCKX \\)",
          "",
          "ROWLOCK , ",
          "");

  private static final Set<String> CHECKED = new HashSet<>();

  private TransactSqlGrammar() {}

  /**
   * Those that Rowferry has sent to the stand-in since the last call. Of statements that differ
   * only in names and values, one is parsed.
   */
  public static synchronized List<String> faultyStatements() {
    return SqlServerStandIn.heard().stream()
        .filter(batch -> !DRIVERS_OWN.matcher(batch).lookingAt())
        .flatMap(
            batch -> {
              TransactSqlBatch script = new TransactSqlBatch(batch.replace("@P", "@p"), List.of());
              return (script.text.contains(" END ; ")
                      ? List.of(script.text.split("(?<= END) ; "))
                      : TransactSqlBatch.split(script.text, ";"))
                  .stream()
                      .map(script::shape)
                      .filter(
                          statement ->
                              !statement.isEmpty()
                                  && CHECKED.add(statement.replaceAll("\\d+", "")));
            })
        .filter(statement -> !parses(statement))
        .toList();
  }

  public static boolean parses(String statement) {
    String sql = statement;
    for (Map.Entry<String, String> gap : UNKNOWN.entrySet()) {
      sql = sql.replaceAll(gap.getKey(), gap.getValue());
    }
    try {
      if (PROCEDURAL.matcher(sql).lookingAt()) {
        return SQLUtils.parseStatements(sql, DbType.sqlserver).size() == 1;
      }
      if (RARE.matcher(sql).find()) {
        return CCJSqlParserUtil.newParser(sql)
                .withDialect(AbstractJSqlParser.Dialect.SQLSERVER)
                .withUnsupportedStatements(false)
                .Statements()
                .size()
            == 1;
      }
      SQLServerStatementLexer lexer = new SQLServerStatementLexer(CharStreams.fromString(sql));
      SQLServerStatementParser parser = new SQLServerStatementParser(new CommonTokenStream(lexer));
      parser.removeErrorListeners();
      parser.setErrorHandler(new BailErrorStrategy());
      parser.execute();
      return parser.getCurrentToken().getType() == Token.EOF;
    } catch (ParseException | RuntimeException refused) {
      return false;
    }
  }
}
