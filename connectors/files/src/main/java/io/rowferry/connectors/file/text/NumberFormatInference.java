package io.rowferry.connectors.file.text;

import io.rowferry.connectors.type.ValueType;
import java.util.Optional;

/**
 * Infers whether a column holds numbers, by parsing each value both with a decimal point and with a
 * decimal comma.
 */
final class NumberFormatInference {
  private final TextSettings settings;
  private final NumberStatistics point = new NumberStatistics();
  private final NumberStatistics comma = new NumberStatistics();
  private final FormatEvidence evidence = new FormatEvidence();
  private boolean anyFinite;

  NumberFormatInference(TextSettings settings) {
    this.settings = settings;
    if (settings.numbers() == ValueFormat.COMMA) {
      point.ruleOut();
    } else if (settings.numbers() == ValueFormat.POINT || !settings.semicolons()) {
      // Unless fields are separated by semicolons, 1,2 is just as likely to be a list.
      comma.ruleOut();
    }
  }

  FormatEvidence evidence() {
    return evidence;
  }

  /** Returns false once the values cannot all be numbers. */
  boolean add(String file, RecordFields fields, int index) {
    byte[] data = fields.data();
    int from = fields.start(index);
    int to = fields.end(index);
    int at = NumberText.pointOfPlain(data, from, to);
    if (at == to) {
      point.addPlain(data, from, at, to);
      comma.addPlain(data, from, at, to);
      anyFinite = true;
    } else if (at >= 0 && (to - at != 4 || !settings.semicolons())) {
      point.addPlain(data, from, at, to);
      comma.ruleOut();
      if (to - at != 4) {
        evidence.show(ValueFormat.POINT);
      }
      anyFinite = true;
    } else {
      add(file, fields.line(), fields.text(index));
    }
    return point.isPossible() || comma.isPossible();
  }

  Optional<ValueType> type(ValueFormat valueFormat) {
    if (!anyFinite
        || (valueFormat == ValueFormat.UNSPECIFIED && evidence.ambiguity().isPresent())) {
      return Optional.empty();
    }
    return (valueFormat == ValueFormat.COMMA ? comma : point).type();
  }

  private void add(String file, long line, String field) {
    if (field.matches("NaN|-?Infinity")) {
      point.addSpecial();
      comma.addSpecial();
      return;
    }
    String text = field.strip();
    Optional<NumberText.Parts> withPoint = NumberText.parse(text, ValueFormat.POINT);
    Optional<NumberText.Parts> withComma = NumberText.parse(text, ValueFormat.COMMA);
    boolean exact = text.equals(field);
    withPoint.filter(number -> exact).ifPresentOrElse(point::add, point::ruleOut);
    withComma.filter(number -> exact).ifPresentOrElse(comma::add, comma::ruleOut);
    anyFinite = true;
    if (withPoint.isPresent() != withComma.isPresent()) {
      evidence.show(withPoint.isPresent() ? ValueFormat.POINT : ValueFormat.COMMA);
    } else if (!withPoint.equals(withComma) && (text.contains(",") || settings.semicolons())) {
      evidence.ambiguity(file, line, text);
    }
  }
}
