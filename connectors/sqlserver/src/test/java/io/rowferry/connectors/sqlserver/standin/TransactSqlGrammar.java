package io.rowferry.connectors.sqlserver.standin;

import com.alibaba.druid.DbType;
import com.alibaba.druid.sql.SQLUtils;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.parser.AbstractJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.parser.ParseException;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.apache.shardingsphere.sql.parser.autogen.SQLServerStatementLexer;
import org.apache.shardingsphere.sql.parser.autogen.SQLServerStatementParser;

/**
 * Checks T-SQL with parsers that are independent of the stand-in. ShardingSphere's parser is the
 * strictest, so it checks everything that it supports. Druid checks procedural statements, and
 * JSqlParser checks a few rare clauses.
 */
public final class TransactSqlGrammar {
  private static final Pattern DRIVERS_OWN =
      Pattern.compile(
          "set implicit_|IF @@TRANCOUNT > 0|sp_executesql|select collation_name|INSERT BULK");
  private static final Pattern PROCEDURAL = Pattern.compile("IF|SET|EXEC|DECLARE");
  private static final Pattern RARE =
      Pattern.compile(
          "ABLE TRIGGER|^CREATE .*INDEX .* WHERE|PRIMARY KEY .* DESC| COLLATE \\w+ AS ");

  /** No parser knows KILL. Its condition is parsed as a query, and the rest must match exactly. */
  private static final Pattern KILL = Pattern.compile("(?:IF EXISTS \\( (.+) \\) )?KILL \\d+");

  /** No parser knows DBCC CHECKIDENT either, so this pattern is its whole syntax. */
  private static final Pattern CHECKIDENT =
      Pattern.compile(
          "DBCC CHECKIDENT \\( (N?'[^']+'|\\[[^]]+]) (, NORESEED |, RESEED (, (- )?\\d+ )?)?\\)( WITH NO_INFOMSGS)?");

  /**
   * Tokens that the parsers lack. Each is replaced by a token that is valid in the same places, so
   * a misplaced one is still an error.
   */
  private static final Map<String, String> SUBSTITUTES =
      Map.of("(IDENTITY \\( \\d+ ,) -", "$1", "%%physloc%%", "physloc");

  /** A list of table hints, directly after the name of a table that is read or deleted from. */
  private static final Pattern TABLE_HINTS =
      Pattern.compile(
          "(FROM \\S+(?: \\w+)?) WITH \\( HINT(?: , HINT)* \\)"
              .replace("HINT", "(?:TABLOCKX|ROWLOCK|XLOCK|REPEATABLEREAD)"));

  /** By default a lexer skips a character that it does not know. */
  private static final BaseErrorListener FAIL_ON_ERROR =
      new BaseErrorListener() {
        @Override
        public void syntaxError(
            Recognizer<?, ?> lexer,
            Object symbol,
            int line,
            int column,
            String message,
            RecognitionException cause) {
          throw new ParseCancellationException(message);
        }
      };

  private static final Set<String> CHECKED = new HashSet<>();

  private TransactSqlGrammar() {}

  /**
   * Returns the invalid statements that Rowferry has sent to the stand-in since the last call.
   * Statements that differ only in names and values are parsed once.
   */
  public static synchronized List<String> faultyStatements() {
    List<String> batches = SqlServerStandIn.receivedBatches();
    if (batches.isEmpty()) {
      throw new AssertionError("The stand-in has recorded no statement from Rowferry.");
    }
    return batches.stream()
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
    Matcher kill = KILL.matcher(statement);
    if (kill.matches()) {
      return kill.group(1) == null
          || (kill.group(1).startsWith("SELECT ") && parses(kill.group(1)));
    }
    if (statement.startsWith("DBCC")) {
      return CHECKIDENT.matcher(statement).matches();
    }
    if (statement.matches("(?s).*\\bKILL\\b.*")) {
      return false;
    }
    // The parsers lack some hints. The pattern checks them, and the parsers then get the rest.
    String sql = TABLE_HINTS.matcher(statement).replaceAll("$1");
    for (Map.Entry<String, String> gap : SUBSTITUTES.entrySet()) {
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
      lexer.removeErrorListeners();
      lexer.addErrorListener(FAIL_ON_ERROR);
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
