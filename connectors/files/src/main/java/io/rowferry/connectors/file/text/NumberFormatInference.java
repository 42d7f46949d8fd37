package io.rowferry.connectors.file.text;

import io.rowferry.connectors.type.ValueType;
import java.util.Optional;

/** Reads one column's values as numbers, with a decimal point and with a decimal comma at once. */
final class NumberFormatInference {
  private final TextSettings conventions;
  private final NumberStatistics point = new NumberStatistics();
  private final NumberStatistics comma = new NumberStatistics();
  private final FormatEvidence evidence = new FormatEvidence();
  private boolean anyFinite;

  NumberFormatInference(TextSettings conventions) {
    this.conventions = conventions;
    if (conventions.numbers() == ValueFormat.COMMA) {
      point.ruleOut();
    } else if (conventions.numbers() == ValueFormat.POINT || !conventions.semicolons()) {
      // Elsewhere, 1,2 is as likely a list.
      comma.ruleOut();
    }
  }

  FormatEvidence evidence() {
    return evidence;
  }

  /** False once the values cannot all be numbers. */
  boolean add(String file, RecordFields fields, int index) {
    byte[] data = fields.data();
    int from = fields.start(index);
    int to = fields.end(index);
    int at = NumberText.pointOfPlain(data, from, to);
    if (at == to) {
      point.addPlain(data, from, at, to);
      comma.addPlain(data, from, at, to);
      anyFinite = true;
    } else if (at >= 0 && (to - at != 4 || !conventions.semicolons())) {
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

  Optional<ValueType> type(ValueFormat style) {
    if (!anyFinite || (style == ValueFormat.USUAL && evidence.doubt().isPresent())) {
      return Optional.empty();
    }
    return (style == ValueFormat.COMMA ? comma : point).type();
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
    } else if (!withPoint.equals(withComma) && (text.contains(",") || conventions.semicolons())) {
      evidence.doubt(file, line, text);
    }
  }
}
