package io.rowferry.connectors.schema;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.table.TableName;
import org.jspecify.annotations.Nullable;

/**
 * An object of the source for which no statement is written, such as a routine or a trigger.
 *
 * @param kind in lower case, as the user would say it
 * @param table the table that it belongs to, if any
 * @param outcome anything but MANUAL means that the converted tables take its place
 * @param note a sentence that explains the outcome
 */
public record OtherObject(
    String kind,
    TableName name,
    @Nullable TableName table,
    ObjectOutcome outcome,
    String note,
    String sourceText) {
  /** Views are listed too, so that none is missed if the source's views cannot be translated. */
  public static final String VIEW = "view";

  /** {@code sourceText} is null if the account may not read it. */
  public static OtherObject manual(
      String kind, TableName name, @Nullable TableName table, @Nullable String sourceText) {
    return new OtherObject(
        kind,
        name,
        table,
        ObjectOutcome.MANUAL,
        "Rowferry does not translate this "
            + kind
            + " to another engine."
            + (sourceText == null ? " The account may not read its definition." : ""),
        requireNonNullElse(sourceText, ""));
  }

  /** Stands for the objects that the catalog hides from the account, if there are any. */
  public static OtherObject hidden(String what, String schema, String privilege) {
    return new OtherObject(
        "hidden objects",
        new TableName(schema, what),
        null,
        ObjectOutcome.MANUAL,
        "The account may not see all %s, so this report may lack some. Grant it %s, or look for them with another account."
            .formatted(what, privilege),
        "");
  }
}
