package io.rowferry.activities.verify;

import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.Stores;
import io.rowferry.connectors.source.Splitter;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.RunOutline;
import io.rowferry.workflows.run.Survey;
import io.rowferry.workflows.run.Tally;
import java.util.ArrayList;
import java.util.List;

/**
 * Deals a job's tables into shares of about equal work. A step that fails repeats only its own
 * share.
 */
public final class Surveyor {
  /** Less is not worth a step of its own. */
  private static final long LEAST_ROWS = 2_000_000;

  /** What looking at a table costs, however few rows it has. */
  private static final long ROWS_PER_TABLE = 5_000;

  private Surveyor() {}

  public static Survey survey(Run run, int mostShares, Stores stores, Attempt attempt) {
    Job job = run.job();
    return Pairer.open(
        job,
        stores,
        attempt,
        pairer -> {
          List<TableJob> tables = pairer.tables(name -> true);
          List<Splitter.Size> sizes = pairer.sizes(tables);
          long rows = sizes.stream().mapToLong(Splitter.Size::rows).sum();
          long each =
              Math.max(LEAST_ROWS, (rows + ROWS_PER_TABLE * tables.size()) / mostShares + 1);
          List<Survey.Share> shares = new ArrayList<>();
          String first = "";
          long work = 0;
          for (int i = 0; i < tables.size(); i++) {
            if (work >= each) {
              String end = tables.get(i).sink().toString();
              shares.add(new Survey.Share(first, end));
              first = end;
              work = 0;
            }
            work += sizes.get(i).rows() + ROWS_PER_TABLE;
          }
          shares.add(new Survey.Share(first, null));
          boolean onOneHost =
              !job.sharedPaths()
                  && (stores.source(job.source()).onOneHost()
                      || stores.source(job.sink()).onOneHost());
          return new Survey(
              new RunOutline(
                  run.id(),
                  tables.size(),
                  shares.size(),
                  shares.size(),
                  rows,
                  1,
                  Tally.NONE,
                  onOneHost,
                  List.of()),
              shares);
        });
  }
}
