package io.rowferry.connectors.file.orc;

import io.rowferry.connectors.file.FileFormat;
import io.rowferry.connectors.file.FormatProvider;
import java.util.List;
import java.util.Map;

/** Files that end in {@code .orc}. */
public final class OrcProvider implements FormatProvider {
  @Override
  public List<String> names() {
    return List.of("orc");
  }

  @Override
  public boolean takes(String parameter) {
    return parameter.equalsIgnoreCase(OrcFormat.COMPRESSION);
  }

  @Override
  public FileFormat open(Map<String, String> parameters, String extension, boolean gzip) {
    return new OrcFormat(parameters);
  }
}
