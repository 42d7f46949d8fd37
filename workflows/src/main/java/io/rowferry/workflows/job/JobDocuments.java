package io.rowferry.workflows.job;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads and writes job documents. */
public final class JobDocuments {
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .enable(DeserializationFeature.ACCEPT_SINGLE_VALUE_AS_ARRAY)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
          .defaultSetterInfo(JsonSetter.Value.forContentNulls(Nulls.FAIL))
          .build();

  private JobDocuments() {}

  public static Job parse(String json) {
    try {
      return parse(JSON.readTree(json));
    } catch (JsonProcessingException e) {
      // The parser's own message may quote the text, and so a password.
      String place =
          e.getLocation() == null
              ? ""
              : " at line "
                  + e.getLocation().getLineNr()
                  + ", column "
                  + e.getLocation().getColumnNr();
      boolean repeated = e.getOriginalMessage().startsWith("Duplicate");
      throw new InvalidJobException(
          "", (repeated ? "repeats a field" : "is not valid JSON") + place);
    }
  }

  public static Job parse(@Nullable JsonNode document) {
    if (document == null || !document.isObject()) {
      throw new InvalidJobException("", "must be an object with a source and a sink");
    }
    try {
      return JSON.treeToValue(document, Job.class);
    } catch (JsonProcessingException e) {
      throw explain(e);
    }
  }

  /** Only the sink of a document, whose other settings may be missing. */
  public static SinkSpec parseSink(JsonNode document) {
    ObjectNode part = JSON.createObjectNode();
    document.properties().stream()
        .filter(field -> field.getKey().equalsIgnoreCase("sink"))
        .forEach(field -> part.set("sink", field.getValue()));
    try {
      return JSON.treeToValue(part, SinkOnly.class).sink();
    } catch (JsonProcessingException e) {
      throw explain(e);
    }
  }

  record SinkOnly(SinkSpec sink) {
    SinkOnly {
      Checks.required(sink, "sink.connect");
    }
  }

  /** The job as a document, without the settings that it leaves unset. */
  public static ObjectNode toTree(Job job) {
    ObjectNode tree = JSON.valueToTree(job);
    prune(tree);
    if (tree.path("incremental").isEmpty()) {
      tree.remove("incremental");
    }
    return tree;
  }

  private static void prune(JsonNode node) {
    node.forEach(JobDocuments::prune);
    if (node instanceof ObjectNode object) {
      object.properties().removeIf(field -> isUnset(field.getKey(), field.getValue()));
    }
  }

  private static boolean isUnset(String name, JsonNode value) {
    if (value.isBoolean()) {
      return value.booleanValue() == name.equals("autoCreate");
    }
    if (value.isNumber()) {
      return value.longValue() == 0 && !name.equals("lookback");
    }
    // A table's empty "incremental" switches the job's settings off for that table.
    return value.isNull()
        || (value.isContainerNode() && value.isEmpty() && !name.equals("incremental"));
  }

  private static InvalidJobException explain(JsonProcessingException failure) {
    if (failure.getCause() instanceof InvalidJobException invalid) {
      return invalid;
    }
    String field =
        failure instanceof JsonMappingException mapping
            ? mapping.getPath().stream()
                .map(JsonMappingException.Reference::getFieldName)
                .filter(Objects::nonNull)
                .collect(joining("."))
            : "";
    if (failure instanceof UnrecognizedPropertyException unknown) {
      String known =
          unknown.getKnownPropertyIds().stream()
              .map(Object::toString)
              .sorted()
              .collect(joining(", "));
      return new InvalidJobException(field, "is not a setting; the settings there are " + known);
    }
    Class<?> wanted =
        failure instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
    return new InvalidJobException(
        field, wanted == null ? "has a wrong value" : "must be " + describe(wanted));
  }

  private static String describe(Class<?> type) {
    if (type == boolean.class || type == Boolean.class) {
      return "true or false";
    }
    if (type.isPrimitive() || Number.class.isAssignableFrom(type)) {
      return "a whole number, in digits only";
    }
    return type == String.class || type.isEnum() || type == Transform.class ? "text" : "an object";
  }
}
