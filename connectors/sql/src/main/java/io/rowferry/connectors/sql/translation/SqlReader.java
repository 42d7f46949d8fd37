package io.rowferry.connectors.sql.translation;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.Expression;
import io.rowferry.connectors.expression.Expression.Literal;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.expression.ExpressionType;
import io.rowferry.connectors.expression.Parsed;
import io.rowferry.connectors.expression.Query;
import io.rowferry.connectors.expression.Relation;
import io.rowferry.connectors.expression.UnsupportedSqlException;
import io.rowferry.connectors.expression.ViewReader;
import io.rowferry.connectors.table.TableName;
import io.rowferry.connectors.type.TypeName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads an engine's expressions and queries by its {@link SourceRules}. */
public final class SqlReader implements ExpressionReader {
  /** A constant or a call without arguments, as nearly all defaults are. */
  private static final Pattern SIMPLE =
      Pattern.compile(
          "(?i)\\(*(?:(-?\\d+(?:\\.\\d+)?)|('s\\d+')|(null|true|false)|(\\w+|\"n\\d+\")\\((\\d?)\\))\\)*(?:::([\\w.\"]+))?");

  private final Supplier<SourceRules> engineRules;

  public SqlReader(Supplier<SourceRules> engineRules) {
    this.engineRules = engineRules;
  }

  @Override
  public Parsed<Expression> readCondition(String sql, Relation table) {
    return read(sql, (masked, rules) -> Coercions.condition(expression(masked, rules, table)));
  }

  @Override
  public Parsed<Expression> readValue(String sql, Relation table, ExpressionType columnType) {
    return read(sql, (masked, rules) -> rules.assign(expression(masked, rules, table), columnType));
  }

  @Override
  public Parsed<Expression> readIndexKey(String sql, Relation table) {
    return read(sql, (masked, rules) -> rules.result(expression(masked, rules, table)));
  }

  @Override
  public String quote(String name) {
    String quote = engineRules.get().quoting() == MaskedSql.Quoting.BACKSLASHES ? "`" : "\"";
    return quote + name.replace(quote, quote + quote) + quote;
  }

  /** Implements {@link ViewReader#read}. */
  public Parsed<Query> readView(
      ViewReader.View view, Function<TableName, Optional<Relation>> relations) {
    return read(
        view.query(),
        (masked, rules) -> {
          if (view.query().isBlank()) {
            throw new UnsupportedSqlException(
                "a view whose definition the account lacks the privilege to read, such as SHOW VIEW");
          }
          view.differences().forEach(rules::differs);
          Query query = new QueryBinder(masked, rules, view.name().schema(), relations).bindAll();
          return view.columns().isEmpty() ? query : Queries.renamed(query, view.columns());
        });
  }

  private <T> Parsed<T> read(String catalogText, BiFunction<MaskedSql, SourceRules, T> binder) {
    SourceRules rules = engineRules.get();
    String sql = rules.runnable(catalogText);
    MaskedSql masked = new MaskedSql(sql, rules.quoting());
    masked.replace("\\s*;$|(?<![\\w'])(?:_utf8\\w*|_latin1|_ascii|N)\\s?(?='s)", "");
    String standard = masked.standard(masked.text());
    try {
      rules.prepare(masked);
      // The parser has rules of its own for these words. In quotes they are ordinary functions.
      masked.replace(
          "(?<![\\w.])(current_timestamp|current_date|current_time|localtimestamp)\\b(\\s*\\(\\d?\\))?",
          call -> masked.name(call.group(1)) + requireNonNullElse(call.group(2), "()").strip());
      masked.replace(
          "(?<![\\w.])(if|iif|left|right|isnull|truncate|replace|repeat|mod|string_agg|regexp_like|json_\\w+)\\(",
          call -> masked.name(call.group(1)) + "(");
      T tree = binder.apply(masked, rules);
      return new Parsed<>(sql, standard, tree, null, rules.differences());
    } catch (RuntimeException | StackOverflowError failure) {
      return new Parsed<>(sql, standard, null, refusal(failure), List.of());
    }
  }

  /** One strange expression must cost only its own object, and not the whole migration. */
  static String refusal(Throwable failure) {
    if (failure instanceof StoreException lost) {
      throw lost;
    }
    if (failure instanceof StackOverflowError) {
      return "Rowferry does not translate SQL that is nested this deeply.";
    }
    return failure instanceof UnsupportedSqlException
        ? String.valueOf(failure.getMessage())
        : "Rowferry failed to translate this SQL: " + failure + ".";
  }

  /** Reads the simplest expressions itself, because loading the parser slows a short copy down. */
  private static Expression expression(MaskedSql sql, SourceRules rules, Relation table) {
    Matcher simple = SIMPLE.matcher(sql.text());
    if (!simple.matches()) {
      return new QueryBinder(sql, rules, table.name().schema(), name -> Optional.empty())
          .bindRowExpression(table);
    }
    Expression value;
    if (simple.group(1) != null) {
      value = rules.numberLiteral(simple.group(1));
    } else if (simple.group(2) != null) {
      value = rules.stringLiteral(sql.unmask(simple.group(2)));
    } else if (simple.group(3) != null) {
      value =
          simple.group(3).equalsIgnoreCase("null")
              ? Literals.NULL
              : Literal.of(Boolean.parseBoolean(simple.group(3)));
    } else {
      value =
          rules.call(
              new Arguments(
                  sql.unmask(simple.group(4)).toLowerCase(Locale.ROOT),
                  simple.group(5).isEmpty()
                      ? List.of()
                      : List.of(Literals.number(simple.group(5)))));
    }
    return simple.group(6) == null
        ? value
        : rules.cast(value, TypeName.parse(sql.unmask(simple.group(6))));
  }
}
