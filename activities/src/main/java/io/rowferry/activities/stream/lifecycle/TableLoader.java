package io.rowferry.activities.stream.lifecycle;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.activities.stream.StreamContext;
import java.util.List;

/** Runs a job to its end. */
public interface TableLoader {
  /**
   * Returns the job's warnings when it has ended. Cancelling the context's attempt stops it.
   *
   * @param id the run's id
   */
  List<String> load(StreamContext context, String id, JsonNode job);
}
