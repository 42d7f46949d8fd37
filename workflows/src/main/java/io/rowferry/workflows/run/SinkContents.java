package io.rowferry.workflows.run;

import static java.util.stream.Collectors.joining;

import io.rowferry.workflows.job.Job;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the sink's tables hold now that a run has ended.
 *
 * @param summary the same in sentences, for the first few tables
 * @param tables the largest tables, at most {@link ReplicationResult#MAX_LISTED}; empty if the run
 *     ended before it had a plan, or if the sink could not be read
 */
public record SinkContents(String summary, List<Table> tables) {
  /** For a run that ended before it had a plan. */
  public static final SinkContents UNTOUCHED =
      new SinkContents("This run changed no rows in the sink.", List.of());

  private static final int MAX_DESCRIBED = 20;

  /** Which rows a table holds. */
  public enum Holds {
    /** What it held before the run. */
    OLD_ROWS,
    /** The run's rows, and no others. */
    NEW_ROWS,
    /** Its earlier rows, with all of the run's added or merged. */
    OLD_AND_NEW_ROWS,
    /** Only a part of the run's rows. */
    SOME_NEW_ROWS,
    /** Its earlier rows, and perhaps a part of the run's. */
    OLD_AND_SOME_NEW_ROWS,
    /** Either all old rows or all new rows: the sink did not confirm the replacement. */
    OLD_OR_NEW_ROWS,
    NO_ROWS,
    NO_TABLE
  }

  /**
   * One table.
   *
   * @param newRows how many of the run's rows it is known to hold
   * @param replaced how many of its old rows are gone; null where they were not counted, as in a
   *     file
   */
  public record Table(String table, Holds holds, long newRows, @Nullable Long replaced) {
    String describe() {
      return table
          + switch (holds) {
            case OLD_ROWS -> " is unchanged: it still holds its old rows.";
            case NEW_ROWS -> " now holds " + rows(newRows, "new") + inPlaceOf();
            case OLD_AND_NEW_ROWS ->
                " holds its earlier rows, with "
                    + rows(newRows, "copied")
                    + " added or updated"
                    + inPlaceOf();
            case SOME_NEW_ROWS ->
                " holds only " + rows(newRows, "new") + " of an unfinished copy" + inPlaceOf();
            case OLD_AND_SOME_NEW_ROWS -> " keeps any earlier rows, and may hold some of the new.";
            case OLD_OR_NEW_ROWS -> " holds either all of its old rows or all of the new.";
            case NO_ROWS ->
                replaced == null || replaced == 0
                    ? " is empty."
                    : " is empty: the run deleted " + rows(replaced, "old") + ".";
            case NO_TABLE -> " does not exist.";
          };
    }

    private String inPlaceOf() {
      if (replaced == null) {
        return ", in place of any old ones.";
      }
      return replaced == 0 ? "." : ", in place of " + rows(replaced, "old") + ".";
    }

    private static String rows(long count, String which) {
      return String.format(Locale.ROOT, "%,d %s row%s", count, which, count == 1 ? "" : "s");
    }
  }

  /** Takes all the tables of a run, largest first. */
  public static SinkContents of(List<Table> tables) {
    List<Table> listed = tables.stream().limit(ReplicationResult.MAX_LISTED).toList();
    int described = Math.min(listed.size(), MAX_DESCRIBED);
    String summary = listed.stream().limit(described).map(Table::describe).collect(joining("\n"));
    return new SinkContents(
        tables.size() == described
            ? summary
            : "%s\nThe job has %d tables in all. The JSON form lists %s."
                .formatted(
                    summary,
                    tables.size(),
                    listed.size() == tables.size() ? "them" : "the " + listed.size() + " largest"),
        listed);
  }

  /** Whether it is certain that no table has any of the run's rows. */
  public boolean holdsNoNewRows() {
    return !tables.isEmpty()
        && tables.size() < ReplicationResult.MAX_LISTED
        && tables.stream()
            .map(Table::holds)
            .allMatch(Set.of(Holds.OLD_ROWS, Holds.NO_ROWS, Holds.NO_TABLE)::contains);
  }

  /** For a run whose cleanup failed. */
  static SinkContents unknown(Job job) {
    return new SinkContents(
        "Rowferry could not read what the sink's tables hold now. "
            + (job.sink().emptyFirst()
                ? "They may have been emptied, because the job sets sink.emptyFirst."
                : "A table's old rows are removed only after all of its new rows have been loaded."),
        List.of());
  }
}
