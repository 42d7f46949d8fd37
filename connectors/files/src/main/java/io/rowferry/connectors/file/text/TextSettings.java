package io.rowferry.connectors.file.text;

import io.rowferry.connectors.file.FileParameters;
import java.util.List;

/**
 * What the job says about the values in its files.
 *
 * @param infers whether a column of no known type gets one from its values, rather than being text
 * @param semicolons whether fields are separated as where the comma is the decimal separator
 */
public record TextSettings(
    ValueFormat dates, ValueFormat numbers, boolean infers, boolean semicolons) {
  static final String DATE_ORDER = "format.dateOrder";
  static final String DECIMAL = "format.decimalSeparator";
  static final String INFER = "format.inferTypes";

  /** The parameters that every format of text takes. */
  public static final List<String> PARAMETERS =
      List.of(DATE_ORDER, DECIMAL, INFER, TextInput.ENCODING, TextOutput.MARK);

  public static TextSettings of(FileParameters parameters) {
    return new TextSettings(
        parameters
            .choice(DATE_ORDER, List.of("DMY", "MDY"))
            .map(order -> order.equals("DMY") ? ValueFormat.DAY_FIRST : ValueFormat.MONTH_FIRST)
            .orElse(ValueFormat.USUAL),
        parameters
            .choice(DECIMAL, List.of("point", "comma", ".", ","))
            .map(mark -> mark.matches("comma|,") ? ValueFormat.COMMA : ValueFormat.POINT)
            .orElse(ValueFormat.USUAL),
        parameters.flag(INFER).orElse(true),
        false);
  }

  public TextSettings between(char delimiter) {
    return new TextSettings(dates, numbers, infers, delimiter == ';');
  }
}
