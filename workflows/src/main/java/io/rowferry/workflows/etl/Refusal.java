package io.rowferry.workflows.etl;

/**
 * Why a record, and so its whole batch, was not stored.
 *
 * @param index counted from 0
 * @param field empty if the record as a whole is at fault
 * @param problem completes a sentence that starts with the field's name
 */
public record Refusal(int index, String field, String problem) {
  public String message() {
    return "Record " + index + (field.isEmpty() ? " " : ": " + field + " ") + problem + ".";
  }
}
