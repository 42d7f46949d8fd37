package io.rowferry.connectors.mysql.migration;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Rewrites the parts of a table's definition that only one of MySQL and MariaDB understands. */
record TableDialects(TargetFlavor flavor, Consumer<String> differences) {
  private static final String COLUMN = "^(`_*` )";
  private static final Map<String, String> MARIADB_TYPES =
      Map.of("uuid", "char(36)", "inet6", "varchar(45)", "inet4", "varchar(15)");

  MaskedDdl column(MaskedDdl definition, String name) {
    return flavor.isMariaDbFromMySql()
        ? columnForMariaDb(definition, name)
        : flavor.isMySqlFromMariaDb() ? columnForMySql(definition, name) : definition;
  }

  MaskedDdl index(MaskedDdl definition) {
    if (flavor.isMariaDbFromMySql()) {
      return definition.replace("/\\*!80000 INVISIBLE \\*/", match -> "IGNORED");
    }
    return flavor.isMySqlFromMariaDb()
        ? definition.replace(" IGNORED$", match -> " INVISIBLE")
        : definition;
  }

  /** Takes what follows the list of columns: the table's options and its partitions. */
  MaskedDdl options(MaskedDdl options) {
    if (!flavor.isMySqlFromMariaDb()) {
      return options;
    }
    MaskedDdl rest =
        options.replace(
            "(ENGINE ?= ?)Aria\\b",
            match ->
                stated(
                    "It uses InnoDB, because MySQL lacks the Aria engine.",
                    match.group(1) + "InnoDB"));
    // MySQL would ignore an option that asks for encryption, so that one stays and is refused.
    rest =
        rest.replace(
            " (?:PAGE_CHECKSUM=\\d|TRANSACTIONAL=\\d|ROW_FORMAT=PAGE|`_*`=(?:'_*'|\\w+))",
            match ->
                match.group(0).toUpperCase(Locale.ROOT).contains("ENCRYPT")
                    ? match.group(0)
                    : stated("MySQL lacks the table option" + match.group(0) + ".", ""));
    return rest;
  }

  /** MariaDB skips the comments in which MySQL 8 writes its own syntax. */
  private MaskedDdl columnForMariaDb(MaskedDdl definition, String name) {
    if (definition.has(COLUMN + "json\\b")) {
      differences.accept(
          "The column " + name + " is JSON, which MariaDB stores and compares as text.");
    }
    MaskedDdl rest =
        definition
            .replace("/\\*!80023 INVISIBLE \\*/", match -> "INVISIBLE")
            .replace(
                " /\\*!80003 SRID (\\d+) \\*/",
                match ->
                    stated(
                        "The column "
                            + name
                            + " accepts any SRID, and not only "
                            + match.group(1)
                            + ".",
                        ""));
    return rest.replace(
        "(\\) (?:VIRTUAL|STORED))( NOT)? NULL\\b",
        match ->
            match.group(2).isEmpty()
                ? match.group(1)
                : stated(
                    "The generated column " + name + " allows NULL, as all do in MariaDB.",
                    match.group(1)));
  }

  private MaskedDdl columnForMySql(MaskedDdl definition, String name) {
    MaskedDdl rest =
        definition
            .replace(
                COLUMN + "(uuid|inet6|inet4)\\b",
                match ->
                    stated(
                        "The column "
                            + name
                            + " is text that accepts any value, because MySQL lacks the type "
                            + match.group(2)
                            + ".",
                        match.group(1)
                            + MARIADB_TYPES.get(match.group(2))
                            + " CHARACTER SET ascii"))
            .replace(
                " /\\*M?!\\d+ COMPRESSED ?\\*/",
                match -> stated("The column " + name + " is not compressed.", ""))
            .replace(
                " DEFAULT nextval\\([^)]*\\)",
                match ->
                    stated(
                        "The column " + name + " has no default, because MySQL has no sequences.",
                        ""));
    // MySQL wants parentheses around a function call, and around any default of a large type.
    rest =
        rest.replace(
            COLUMN + "(\\w*(?:text|blob)\\b.* DEFAULT )('_*'|-?[\\d.]+|x'_*')",
            match -> match.group(1) + match.group(2) + "(" + match.group(3) + ")");
    String text = rest.text();
    Optional<MaskedDdl.Match> call =
        rest.first(" DEFAULT ((?!current_timestamp\\(\\d?\\))\\w+)\\(");
    if (call.isEmpty()) {
      return rest;
    }
    int start = call.get().result().start(1);
    int end = rest.endOfParentheses(call.get().result().end(1));
    return new MaskedDdl(
        text.substring(0, start) + "(" + text.substring(start, end) + ")" + text.substring(end));
  }

  private String stated(String difference, String replacement) {
    differences.accept(difference);
    return replacement;
  }
}
