package io.rowferry.connectors.mysql.log;

import io.rowferry.connectors.change.Statements;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The parts of a column's definition that affect its stored values.
 *
 * @param type in upper case, under its usual name
 * @param arguments the length and scale, or the quoted labels
 * @param fill what an existing row gets when the column is added
 */
record ColumnDefinition(
    String name,
    String type,
    List<String> arguments,
    boolean unsigned,
    boolean nullable,
    boolean generated,
    Fill fill) {
  private static final Map<String, String> SYNONYMS =
      Map.of(
          "INTEGER", "INT", "BOOL", "TINYINT", "BOOLEAN", "TINYINT", "SERIAL", "BIGINT", "NUMERIC",
          "DECIMAL", "DEC", "DECIMAL");

  /** Each type of a list holds all the values of those before it. */
  private static final List<String> INTEGERS =
      List.of("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT");

  private static final List<String> TEXTS = List.of("VARCHAR", "TEXT", "MEDIUMTEXT", "LONGTEXT");

  /** A literal may have a sign, or a prefix such as a character set's name. */
  private static final Pattern CONSTANT = Pattern.compile("(?is)['\"\\d.+_-].*|TRUE|FALSE|[BXN]");

  enum Fill {
    NULL,
    CONSTANT,
    COMPUTED
  }

  /** Takes the quoted tokens of a definition, which begin with the column's name. */
  static ColumnDefinition parse(List<String> tokens) {
    DdlTokens rest = new DdlTokens(tokens);
    String name = rest.name();
    String written = rest.name().toUpperCase(Locale.ROOT);
    List<String> arguments = rest.group().stream().map(parts -> String.join("", parts)).toList();
    List<String> options = rest.outsideParentheses();
    boolean serial = written.equals("SERIAL") || Statements.has(options, "AUTO_INCREMENT");
    boolean nullable =
        !serial && !Statements.has(options, "NOT", "NULL") && !Statements.has(options, "KEY");
    String initial =
        options.stream()
            .dropWhile(word -> !word.equalsIgnoreCase("DEFAULT"))
            .skip(1)
            .findFirst()
            .orElse("NULL");
    boolean hasDefault = !initial.equalsIgnoreCase("NULL");
    Fill fill =
        serial || (hasDefault && !CONSTANT.matcher(initial).matches())
            ? Fill.COMPUTED
            : hasDefault || !nullable ? Fill.CONSTANT : Fill.NULL;
    boolean unsigned =
        written.equals("SERIAL")
            || Statements.has(options, "UNSIGNED")
            || Statements.has(options, "ZEROFILL");
    return new ColumnDefinition(
        name,
        SYNONYMS.getOrDefault(written, written),
        arguments,
        unsigned,
        nullable,
        Statements.has(options, "AS", "("),
        fill);
  }

  ColumnDefinition named(String newName) {
    return new ColumnDefinition(newName, type, arguments, unsigned, nullable, generated, fill);
  }

  ColumnDefinition notNull() {
    return new ColumnDefinition(name, type, arguments, unsigned, false, generated, fill);
  }

  List<String> labels() {
    return type.equals("ENUM") || type.equals("SET") ? arguments : List.of();
  }

  /**
   * Whether redefining {@code old} as this column leaves every value as it was, in any SQL mode.
   */
  boolean keepsValuesOf(ColumnDefinition old) {
    return !generated && !old.generated && (nullable || !old.nullable) && holdsTypeOf(old);
  }

  private boolean holdsTypeOf(ColumnDefinition old) {
    if (INTEGERS.contains(type) && INTEGERS.contains(old.type)) {
      int widening = INTEGERS.indexOf(type) - INTEGERS.indexOf(old.type);
      return unsigned == old.unsigned ? widening >= 0 : old.unsigned && widening > 0;
    }
    if (!type.equals(old.type) || (unsigned && !old.unsigned)) {
      return TEXTS.contains(old.type) && TEXTS.indexOf(type) > TEXTS.indexOf(old.type);
    }
    if (!labels().isEmpty()) {
      return Collections.indexOfSubList(arguments, old.arguments) == 0;
    }
    // A longer BINARY pads its values with more zeros.
    return arguments.equals(old.arguments)
        || (arguments.size() == old.arguments.size()
            && !type.equals("BINARY")
            && arguments
                .subList(1, arguments.size())
                .equals(old.arguments.subList(1, arguments.size()))
            && length() > old.length());
  }

  private long length() {
    return arguments.get(0).matches("\\d{1,18}") ? Long.parseLong(arguments.get(0)) : 0;
  }
}
