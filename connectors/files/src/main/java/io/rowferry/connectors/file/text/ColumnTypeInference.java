package io.rowferry.connectors.file.text;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.Trait;
import io.rowferry.connectors.type.ValueType;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks at one column's fields. It finds the narrowest type that loses none of them; or, where the
 * type is given, only the style in which they are spelt.
 */
public final class ColumnTypeInference {
  private static final ValueType TEXT = ValueType.of(Kind.TEXT).with(Trait.NUL);
  private static final int TIME_LENGTH = 9 + DateFormatInference.MOST_FRACTION;
  private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?|summe?:?|sum:?");

  private final String name;
  private final @Nullable ValueType given;
  private final TextSettings conventions;
  private final NumberFormatInference numbers;
  private final DateFormatInference dates = new DateFormatInference();
  private boolean mayBeNumber;
  private boolean mayBeDate;
  private boolean mayBeTruth;
  private boolean mayBeTime;
  private boolean mayBeUuid;
  private boolean anyValue;
  private boolean anyEmpty;
  private boolean anyUnquoted;
  private boolean anyNested;
  private long totalLine;

  /** {@code given} is a type of {@link #forReading}, or one that a {@link FieldParser} enforces. */
  public ColumnTypeInference(String name, Optional<ValueType> given, TextSettings conventions) {
    this.name = name;
    this.given = given.orElse(conventions.infers() ? null : TEXT);
    this.conventions = conventions;
    this.numbers = new NumberFormatInference(conventions);
    boolean infers = this.given == null;
    Kind kind = given.map(ValueType::kind).orElse(Kind.TEXT);
    mayBeNumber = infers || EnumSet.of(Kind.INTEGER, Kind.DECIMAL, Kind.FLOAT).contains(kind);
    mayBeDate = infers || EnumSet.of(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT).contains(kind);
    mayBeTruth = infers;
    mayBeTime = infers;
    mayBeUuid = infers;
  }

  /** The type in which fields are read for a column at the job's other end, which judges them. */
  public static ValueType forReading(ValueType other) {
    return switch (other.kind()) {
      case INTEGER, DECIMAL -> ValueType.decimal(0, 0).with(Trait.NAN, Trait.INFINITY);
      case FLOAT ->
          ValueType.precise(Kind.FLOAT, other.precision()).with(Trait.NAN, Trait.INFINITY);
      case DATE, TIMESTAMP, INSTANT ->
          ValueType.precise(other.kind(), 9)
              .with(
                  Stream.of(Trait.FAR_DATES, Trait.ZERO_DATES)
                      .filter(other::has)
                      .toArray(Trait[]::new));
      case TIME -> ValueType.precise(Kind.TIME, 9).with(Trait.DURATION);
      case TEXT -> other.has(Trait.PADDED) ? TEXT.with(Trait.PADDED) : TEXT;
      case BITS, OTHER, JSON -> TEXT;
      case BOOLEAN, BINARY, UUID -> ValueType.of(other.kind());
    };
  }

  /** Whether more fields could change the outcome. A given type's style shows early or never. */
  public boolean isOpen() {
    return given == null
        ? mayBeTyped()
        : (conventions.numbers() == ValueFormat.USUAL && numbers.evidence().isOpen())
            || (conventions.dates() == ValueFormat.USUAL && dates.evidence().isOpen());
  }

  public void add(String file, RecordFields fields, int index) {
    RecordFields.Form form = fields.form(index);
    anyUnquoted |= form != RecordFields.Form.QUOTED;
    anyNested |= form == RecordFields.Form.NESTED;
    if (form == RecordFields.Form.ABSENT || form == RecordFields.Form.NULL_WORD || !mayBeTyped()) {
      return;
    }
    if (fields.start(index) == fields.end(index)) {
      anyEmpty = true;
    } else if (given == null) {
      narrow(file, fields, index);
    } else if (mayBeNumber) {
      numbers.add(file, fields, index);
    } else {
      dates.add(file, fields, index, false);
    }
  }

  /** Refuses a last row whose word for a total would make text of a column. */
  public void refuseTotal(long lastLine) {
    if (totalLine == lastLine) {
      throw StoreException.permanent(
          "Line %d, column %s: this looks like a row of totals. Remove it, or give the parameter %s=false to load every column as text."
              .formatted(lastLine, name, TextSettings.INFER));
    }
  }

  /** The columns of one table, each of which may settle a style that another leaves in doubt. */
  public static List<Column> columns(List<ColumnTypeInference> surveys) {
    Set<ValueFormat> numberStyles = EnumSet.noneOf(ValueFormat.class);
    Set<ValueFormat> dateStyles = EnumSet.noneOf(ValueFormat.class);
    for (ColumnTypeInference survey : surveys) {
      numberStyles.addAll(survey.mayBeNumber ? survey.numbers.evidence().shown() : Set.of());
      dateStyles.addAll(survey.mayBeDate ? survey.dates.evidence().shown() : Set.of());
    }
    return surveys.stream().map(survey -> survey.column(numberStyles, dateStyles)).toList();
  }

  private boolean mayBeTyped() {
    return mayBeNumber || mayBeDate || mayBeTruth || mayBeTime || mayBeUuid;
  }

  private void narrow(String file, RecordFields fields, int index) {
    byte[] data = fields.data();
    int from = fields.start(index);
    int to = fields.end(index);
    boolean string = fields.form(index) == RecordFields.Form.STRING;
    // JSON has no number for NaN and the infinities.
    mayBeNumber =
        mayBeNumber
            && (!string || NumberText.isSpecial(fields.text(index)))
            && numbers.add(file, fields, index);
    mayBeDate = mayBeDate && dates.add(file, fields, index, string);
    mayBeTruth =
        mayBeTruth
            && !string
            && (FieldParser.isWord("true", data, from, to)
                || FieldParser.isWord("false", data, from, to));
    mayBeTime = mayBeTime && to - from <= TIME_LENGTH && DateText.isIsoTime(data, from, to);
    mayBeUuid = mayBeUuid && FieldParser.isUuid(data, from, to);
    if (anyValue && !mayBeTyped() && !string && TOTAL.matcher(fields.text(index)).matches()) {
      totalLine = fields.line();
    }
    anyValue = true;
  }

  private Column column(Set<ValueFormat> numberStyles, Set<ValueFormat> dateStyles) {
    ValueFormat numberStyle = style(conventions.numbers(), numbers.evidence(), numberStyles);
    ValueFormat dateStyle = style(conventions.dates(), dates.evidence(), dateStyles);
    ValueType type = given == null ? inferred(numberStyle) : given;
    if (anyNested && (given == null || given.kind() == Kind.TEXT)) {
      type = ValueType.of(Kind.JSON);
    }
    ValueFormat style =
        switch (type.kind()) {
          case INTEGER, DECIMAL, FLOAT ->
              settled(numberStyle, numbers.evidence(), NumberText.TWO_MEANINGS);
          case DATE, TIMESTAMP, INSTANT ->
              settled(dateStyle, dates.evidence(), DateText.TWO_MEANINGS);
          default -> ValueFormat.USUAL;
        };
    if (mayBeNumber && given != null && style == ValueFormat.USUAL && conventions.semicolons()) {
      style = ValueFormat.UNSETTLED;
    }
    String words = type.kind().name().toLowerCase(Locale.ROOT) + style.words();
    return Column.of(name, given == null ? "inferred " + words : words, type, true);
  }

  private static ValueFormat style(
      ValueFormat said, FormatEvidence evidence, Set<ValueFormat> ofAllColumns) {
    return said == ValueFormat.USUAL ? evidence.style(ofAllColumns) : said;
  }

  private ValueFormat settled(ValueFormat style, FormatEvidence evidence, String twoMeanings) {
    if (style == ValueFormat.USUAL && evidence.doubt().isPresent()) {
      FormatEvidence.Doubt doubt = evidence.doubt().get();
      throw StoreException.permanent(
          "Line %d of %s, column %s: '%s' %s."
              .formatted(doubt.line(), doubt.file(), name, doubt.text(), twoMeanings));
    }
    return style;
  }

  /** An empty string is a value of text, unless the file quotes everything, NULL included. */
  private ValueType inferred(ValueFormat numberStyle) {
    if (!anyValue || (anyEmpty && anyUnquoted)) {
      return TEXT;
    }
    if (mayBeNumber) {
      return numbers.type(numberStyle).orElse(TEXT);
    }
    if (mayBeDate) {
      return dates.type();
    }
    if (mayBeTime) {
      return ValueType.precise(Kind.TIME, DateFormatInference.MOST_FRACTION);
    }
    return mayBeTruth ? ValueType.of(Kind.BOOLEAN) : mayBeUuid ? ValueType.of(Kind.UUID) : TEXT;
  }
}
