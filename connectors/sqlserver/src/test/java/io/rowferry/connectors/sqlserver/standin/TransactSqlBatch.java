package io.rowferry.connectors.sqlserver.standin;

import io.rowferry.connectors.table.TableName;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A batch as tokens separated by single spaces. Each quoted text or name is replaced by a numbered
 * placeholder, so that patterns can be matched safely.
 */
final class TransactSqlBatch {
  /** A name, perhaps with its schema. */
  static final String NAME = "[\\w§]+(?:\\.[\\w§]+)?";

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?sU)(--[^\n]*+|/\\*.*?\\*/)|(N?'(?:[^']++|'')*+'|\\[(?:[^]]++|]])*+]|\"(?:[^\"]++|\"\")*+\")|@P(\\d+)|%%physloc%%|\\d+\\.\\d+(?:e[+-]?\\d+)?|\\d+e[+-]?\\d+|@{0,2}\\w+|[<>!]=|<>|\\S");
  private static final Pattern MARK = Pattern.compile("§(\\d+)§");

  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  final String text;
  private final List<String> written = new ArrayList<>();
  private final List<String> forH2 = new ArrayList<>();

  TransactSqlBatch(String batch, List<Object> arguments) {
    StringJoiner tokens = new StringJoiner(" ");
    for (Matcher token = TOKEN.matcher(batch); token.find(); ) {
      if (token.group(2) != null) {
        String quoted = token.group(2).substring(token.group(2).startsWith("N") ? 1 : 0);
        String end = quoted.substring(quoted.length() - 1);
        String inner = quoted.substring(1, quoted.length() - 1).replace(end + end, end);
        tokens.add(
            mark(
                token.group(),
                end.equals("'") ? literal(inner.replaceAll("\\\\\r?\n", "")) : quote(inner)));
      } else if (token.group(3) != null) {
        tokens.add(mark(token.group(), literal(arguments.get(Integer.parseInt(token.group(3))))));
      } else if (token.group(1) == null) {
        tokens.add(token.group());
      }
    }
    text = tokens.toString().replace(" . ", ".");
  }

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String literal(@Nullable Object value) {
    if (value instanceof String text) {
      return "'" + text.replace("'", "''") + "'";
    }
    if (value instanceof Boolean yes) {
      return yes ? "1" : "0";
    }
    if (value instanceof Double number) {
      return "CAST('" + number + "' AS DOUBLE)";
    }
    return value instanceof byte[] bytes
        ? "X'" + HexFormat.of().formatHex(bytes) + "'"
        : String.valueOf(value);
  }

  /** The parts between the separators that are outside parentheses. */
  static List<String> split(String text, String separator) {
    List<String> parts = new ArrayList<>();
    StringJoiner part = new StringJoiner(" ");
    int depth = 0;
    for (String token : text.split(" ", -1)) {
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
      if (depth == 0 && token.equalsIgnoreCase(separator)) {
        parts.add(part.toString());
        part = new StringJoiner(" ");
      } else {
        part.add(token);
      }
    }
    parts.add(part.toString());
    return parts;
  }

  /** Returns the parenthesised text that starts at this position. */
  static String enclosed(String text, int start) {
    int end = start;
    for (int depth = 0; end == start || depth > 0; end++) {
      depth += text.charAt(end) == '(' ? 1 : text.charAt(end) == ')' ? -1 : 0;
    }
    return text.substring(start, end);
  }

  static Matcher matcher(String pattern, String text) {
    return PATTERNS
        .computeIfAbsent(pattern, absent -> Pattern.compile("(?is)" + pattern))
        .matcher(text);
  }

  static boolean matches(String pattern, String text) {
    return matcher(pattern, text).matches();
  }

  /** Returns a placeholder for SQL that is already in H2's dialect and must not be translated. */
  String mark(String sql) {
    return mark(sql, sql);
  }

  /** The name or the text that a token stands for. */
  String value(String token) {
    String sql = inH2(token);
    String first = sql.substring(0, 1);
    return "'\"".contains(first)
        ? sql.substring(1, sql.length() - 1).replace(first + first, first)
        : sql;
  }

  List<String> names(String list) {
    return split(list, ",").stream().map(item -> value(item.replaceFirst(" .*", ""))).toList();
  }

  TableName table(String name) {
    int dot = name.indexOf('.');
    return new TableName(
        dot < 0 ? "dbo" : value(name.substring(0, dot)), value(name.substring(dot + 1)));
  }

  String inH2(String part) {
    return restore(part, forH2);
  }

  String asWritten(String part) {
    return restore(part, written);
  }

  /** Replaces all quoted names by one name, and all quoted texts by one text. */
  String shape(String part) {
    return MARK.matcher(part)
        .replaceAll(mark -> asWritten(mark.group()).endsWith("'") ? "N't'" : "[n]");
  }

  private String mark(String original, String translated) {
    written.add(original);
    forH2.add(translated);
    return "§" + (written.size() - 1) + "§";
  }

  private static String restore(String part, List<String> texts) {
    return MARK.matcher(part)
        .replaceAll(mark -> Matcher.quoteReplacement(texts.get(Integer.parseInt(mark.group(1)))));
  }
}
