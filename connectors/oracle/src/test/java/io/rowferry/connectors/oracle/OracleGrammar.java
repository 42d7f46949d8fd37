package io.rowferry.connectors.oracle;

import io.debezium.ddl.parser.oracle.generated.PlSqlLexer;
import io.debezium.ddl.parser.oracle.generated.PlSqlParser;
import java.sql.SQLSyntaxErrorException;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.antlr.v4.runtime.BailErrorStrategy;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Lexer;
import org.antlr.v4.runtime.Parser;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.misc.ParseCancellationException;
import org.apache.shardingsphere.sql.parser.autogen.OracleStatementLexer;
import org.apache.shardingsphere.sql.parser.autogen.OracleStatementParser;

/**
 * Checks syntax with the ANTLR project's PL/SQL grammar, as Debezium ships it. That grammar is
 * incomplete for ALTER SESSION, ALTER SYSTEM and ALTER SEQUENCE, so ShardingSphere's grammar checks
 * those.
 */
final class OracleGrammar {
  private static final Set<String> PASSED = ConcurrentHashMap.newKeySet();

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

  private OracleGrammar() {}

  static void check(String sql) throws SQLSyntaxErrorException {
    String shape = sql.replaceAll("\"[^\"]+\"", "\"\"").replaceAll("\\b\\d+\\b", "1");
    if (PASSED.contains(shape)) {
      return;
    }
    if (!(parses(sql, PredictionMode.SLL) || parses(sql, PredictionMode.LL))) {
      throw new SQLSyntaxErrorException("ORA-00900: not in Oracle's grammar: " + sql, "42000", 900);
    }
    PASSED.add(shape);
  }

  private static boolean parses(String sql, PredictionMode mode) {
    if (sql.matches("(?s)ALTER (SESSION|SYSTEM|SEQUENCE) .*")) {
      OracleStatementParser parser =
          new OracleStatementParser(
              new CommonTokenStream(new OracleStatementLexer(CharStreams.fromString(sql))));
      return parses(parser, mode, parser::execute);
    }
    // The driver numbers the parameters.
    String sent =
        StandInSql.outsideQuotes(sql, text -> text.replace("?", ":1")).toUpperCase(Locale.ROOT);
    PlSqlParser parser =
        new PlSqlParser(new CommonTokenStream(new PlSqlLexer(CharStreams.fromString(sent))));
    return parses(parser, mode, parser::sql_script);
  }

  private static boolean parses(Parser parser, PredictionMode mode, Runnable rule) {
    Lexer lexer = (Lexer) parser.getTokenStream().getTokenSource();
    lexer.removeErrorListeners();
    lexer.addErrorListener(FAIL_ON_ERROR);
    parser.removeErrorListeners();
    parser.setErrorHandler(new BailErrorStrategy());
    parser.getInterpreter().setPredictionMode(mode);
    try {
      rule.run();
      return parser.getCurrentToken().getType() == Token.EOF;
    } catch (ParseCancellationException e) {
      return false;
    }
  }
}
