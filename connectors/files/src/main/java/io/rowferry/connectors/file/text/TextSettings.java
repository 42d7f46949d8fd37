package io.rowferry.connectors.file.text;

import io.rowferry.connectors.file.FileParameters;
import java.util.List;

/**
 * The job's parameters for reading the values in text files.
 *
 * @param infers whether a column of unknown type gets its type from its values, instead of being
 *     text
 * @param semicolons whether fields are separated by semicolons, as is usual where the decimal
 *     separator is a comma
 */
public record TextSettings(
    ValueFormat dates, ValueFormat numbers, boolean infers, boolean semicolons) {
  static final String DATE_ORDER = "format.dateOrder";
  static final String DECIMAL = "format.decimalSeparator";
  static final String INFER = "format.inferTypes";

  /** The parameters that every text format accepts. */
  public static final List<String> PARAMETERS =
      List.of(DATE_ORDER, DECIMAL, INFER, TextInput.ENCODING, TextOutput.BYTE_ORDER_MARK);

  public static TextSettings of(FileParameters parameters) {
    return new TextSettings(
        parameters
            .choice(DATE_ORDER, List.of("DMY", "MDY"))
            .map(order -> order.equals("DMY") ? ValueFormat.DAY_FIRST : ValueFormat.MONTH_FIRST)
            .orElse(ValueFormat.UNSPECIFIED),
        parameters
            .choice(DECIMAL, List.of("point", "comma", ".", ","))
            .map(mark -> mark.matches("comma|,") ? ValueFormat.COMMA : ValueFormat.POINT)
            .orElse(ValueFormat.UNSPECIFIED),
        parameters.flag(INFER).orElse(true),
        false);
  }

  public TextSettings forDelimiter(char delimiter) {
    return new TextSettings(dates, numbers, infers, delimiter == ';');
  }
}
