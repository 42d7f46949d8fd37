package io.rowferry.connectors.file.jsonl;

import io.rowferry.connectors.file.Format;
import io.rowferry.connectors.file.FormatProvider;
import io.rowferry.connectors.file.Parameters;
import io.rowferry.connectors.file.text.Conventions;
import io.rowferry.connectors.file.text.Style;
import io.rowferry.connectors.file.text.TextInput;
import io.rowferry.connectors.file.text.TextOutput;
import java.util.List;
import java.util.Map;

/** One JSON object to a line. */
public final class JsonLinesProvider implements FormatProvider {
  @Override
  public List<String> names() {
    return List.of("jsonl", "ndjson", "json");
  }

  @Override
  public boolean takes(String parameter) {
    return parameter.equalsIgnoreCase(JsonLinesFormat.KEEP_SPACING)
        || Conventions.PARAMETERS.stream().anyMatch(parameter::equalsIgnoreCase);
  }

  @Override
  public boolean takesGzip() {
    return true;
  }

  @Override
  public Format open(Map<String, String> given, String extension, boolean gzip) {
    Parameters parameters = new Parameters(given);
    Conventions said = Conventions.of(parameters);
    return new JsonLinesFormat(
        new Conventions(said.dates(), Style.POINT, said.infers(), false),
        new TextInput(parameters),
        new TextOutput(parameters, gzip),
        parameters.flag(JsonLinesFormat.KEEP_SPACING).orElse(true));
  }
}
