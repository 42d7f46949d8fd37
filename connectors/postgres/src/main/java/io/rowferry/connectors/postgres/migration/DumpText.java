package io.rowferry.connectors.postgres.migration;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the parts of the SQL that pg_dump has written. */
final class DumpText {
  /** A name, quoted or not. */
  static final String NAME = "(?:\"(?:[^\"]|\"\")++\"|[^\\s\";]++)";

  private static final Pattern TOKEN = Pattern.compile("'[^']*+'|\"[^\"]*+\"|;");

  /** A password in a libpq connection string or in a URL, such as one that dblink is given. */
  private static final Pattern CONNECTION_PASSWORD =
      Pattern.compile(
          "(?i)\\b(?:host|hostaddr|dbname|user|port)=[^;\\n]{0,300}?[\\s&]password=(?:''\\w|[^\\s'%$])"
              + "|\\bpassword=[^\\s'%$][^;\\n]{0,300}?[\\s&](?:host|hostaddr|dbname)="
              + "|://[^\\s/:@']++:[^\\s/@'%$]++@");

  private static final Pattern SECRET_OPTION =
      Pattern.compile(
          "(?is)\\bOPTIONS \\((?:.*?[\\s\"])?\\w*(?:password|passwd|pwd|secret|token|api_?key|access_key|private_key|credential)\\w*\"? '");

  private DumpText() {}

  /** Splits statements that have no comments and no dollar quotes, such as those of an index. */
  static List<String> statements(String sql) {
    List<String> statements = new ArrayList<>();
    int start = 0;
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      if (token.group().equals(";")) {
        statements.add(sql.substring(start, token.end()).strip());
        start = token.end();
      }
    }
    return statements;
  }

  static String unquote(String name) {
    return name.startsWith("\"")
        ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
        : name;
  }

  static boolean holdsPassword(DumpEntry entry) {
    boolean foreign = entry.is("SERVER", "FOREIGN DATA WRAPPER", "FOREIGN TABLE");
    return (foreign && SECRET_OPTION.matcher(entry.definition()).find())
        || ((foreign
                || entry.is(
                    "FUNCTION", "PROCEDURE", "VIEW", "MATERIALIZED VIEW", "RULE", "TRIGGER"))
            && CONNECTION_PASSWORD.matcher(entry.definition()).find());
  }
}
