package io.rowferry.workflows.replication;

import static java.util.Objects.requireNonNullElse;

import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.secret.StoreUrl;
import io.temporal.common.SearchAttributeKey;
import io.temporal.common.SearchAttributeUpdate;
import io.temporal.workflow.Workflow;
import java.util.List;

/** The keywords by which runs can be found. */
public final class SearchAttributes {
  private static final String SOURCE = "RowferrySource";
  private static final String SINK = "RowferrySink";
  private static final String TABLE = "RowferryTable";
  private static final String MODE = "RowferryMode";
  private static final int MAX_LENGTH = 250;

  public static final List<String> NAMES = List.of(SOURCE, SINK, TABLE, MODE);

  private SearchAttributes() {}

  static void upsert(Job job) {
    String table =
        requireNonNullElse(job.source().table(), job.source().query() == null ? "*" : "query");
    Workflow.upsertTypedSearchAttributes(
        keyword(SOURCE, StoreUrl.of(job.source().connect()).place()),
        keyword(SINK, StoreUrl.of(job.sink().connect()).place()),
        keyword(TABLE, table),
        keyword(MODE, job.mode().toString()));
  }

  private static SearchAttributeUpdate<?> keyword(String name, String value) {
    return SearchAttributeKey.forKeyword(name).valueSet(WebUiText.cut(value, MAX_LENGTH));
  }
}
