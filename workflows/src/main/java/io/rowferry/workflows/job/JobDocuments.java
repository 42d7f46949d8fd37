package io.rowferry.workflows.job;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads and writes job documents. */
public final class JobDocuments {
  /** The fields that hold a job's source and sink. */
  public static final List<String> SIDES = List.of("source", "sink");

  private JobDocuments() {}

  public static Job parse(String json) {
    return parse(JsonDocuments.tree(json));
  }

  public static Job parse(@Nullable JsonNode document) {
    if (document == null || !document.isObject()) {
      throw new InvalidJobException("", "must be an object with a source and a sink");
    }
    return JsonDocuments.read(document, Job.class);
  }

  /** Parses only the sink of a document. The other settings may be missing. */
  public static SinkSpec parseSink(JsonNode document) {
    ObjectNode part = JsonDocuments.JSON.createObjectNode();
    document.properties().stream()
        .filter(field -> field.getKey().equalsIgnoreCase("sink"))
        .forEach(field -> part.set("sink", field.getValue()));
    return JsonDocuments.read(part, SinkOnly.class).sink();
  }

  record SinkOnly(SinkSpec sink) {
    SinkOnly {
      FieldChecks.required(sink, "sink.connect");
    }
  }

  /** The job as a document, without the settings that it leaves unset. */
  public static ObjectNode toTree(Job job) {
    ObjectNode tree = JsonDocuments.write(job);
    if (tree.path("incremental").isEmpty()) {
      tree.remove("incremental");
    }
    return tree;
  }
}
