package io.rowferry.connectors.oracle;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates the few constructs that H2's Oracle mode does not accept. */
public final class StandInSql {
  private static final Pattern QUOTED = Pattern.compile("'[^']*'|\"[^\"]*\"");

  /** Each entry is a pattern and its replacement. */
  private static final List<List<String>> WORDS =
      List.of(
          List.of("\\bROWID\\b", "_ROWID_"),
          List.of("\\bUSER\\b", "CURRENT_SCHEMA"),
          List.of("\\bTO_NCHAR\\(", "TO_CHAR("),
          List.of(" (VIRTUAL|PURGE)\\b", ""),
          List.of(
              "\\(SELECT LEVEL n FROM dual CONNECT BY LEVEL <= (\\d+)\\)",
              "(SELECT CAST(x AS NUMBER(19)) n FROM SYSTEM_RANGE(1, $1))"));

  private StandInSql() {}

  public static String outsideQuotes(String sql, UnaryOperator<String> change) {
    StringBuilder changed = new StringBuilder();
    int after = 0;
    for (Matcher quoted = QUOTED.matcher(sql); quoted.find(); after = quoted.end()) {
      changed.append(change.apply(sql.substring(after, quoted.start()))).append(quoted.group());
    }
    return changed.append(change.apply(sql.substring(after))).toString();
  }

  static String forH2(String sql) {
    return outsideQuotes(
        sql.replace(
                "DBMS_METADATA.GET_DDL('INDEX', ?, ?)",
                "REPLACE(DB_OBJECT_SQL('INDEX', ?2, ?1), ' NULLS LAST')")
            .replace("SYS_CONTEXT('USERENV', 'SID')", "SESSION_ID()")
            .replace("SYS_CONTEXT('USERENV', 'INSTANCE')", "1")
            .replaceAll("SYS_CONTEXT\\('USERENV', '\\w+'\\)", "CURRENT_SCHEMA")
            .replaceAll("TIMESTAMP ('[^']+ [+-]\\d\\d:\\d\\d')", "TIMESTAMP WITH TIME ZONE $1")
            .replace("NLS_CHARSET_ID('CHAR_CS')", "873")
            .replaceAll(
                "SYS_EXTRACT_UTC\\((\"[^\"]+\")\\)", "CAST($1 AT TIME ZONE 'UTC' AS TIMESTAMP(9))"),
        text -> {
          String changed = text;
          for (List<String> words : WORDS) {
            changed = changed.replaceAll(words.get(0), words.get(1));
          }
          return changed;
        });
  }
}
