package io.rowferry.connectors.batch;

import java.util.regex.Pattern;

/** A batch spells an instant in UTC without saying so. Text that leaves Rowferry must say it. */
public final class Instants {
  public static final String OFFSET = "+00:00";

  private static final Pattern MOMENT = Pattern.compile("^[\\d-]+ [\\d:.]+(?=( BC)?$)");

  private Instants() {}

  /** Leaves any other text as it is, such as {@code infinity} or a value that was refused. */
  public static String withOffset(String cell) {
    return MOMENT.matcher(cell).replaceFirst("$0" + OFFSET);
  }
}
