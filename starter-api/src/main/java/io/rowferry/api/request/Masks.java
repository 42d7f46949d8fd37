package io.rowferry.api.request;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.secret.Secrets;
import java.util.Map;

/** A reply has {@code ***} for each secret. Sent back unchanged, that keeps the secret. */
public final class Masks {
  private static final String MASK = "***";

  private Masks() {}

  public static String hide(String sealed) {
    return Secrets.replaceSealed(sealed, MASK);
  }

  /** A secret is kept only for the address that it was given for. */
  public static void restore(ObjectNode given, JsonNode stored) {
    if (!hide(stored.path("connect").asText()).equals(given.path("connect").asText())) {
      return;
    }
    for (Map.Entry<String, JsonNode> field : given.properties()) {
      JsonNode before = stored.path(field.getKey());
      if (field.getValue() instanceof ObjectNode part) {
        restore(part, before);
      } else if (before.isTextual() && hide(before.asText()).equals(field.getValue().asText())) {
        field.setValue(before);
      }
    }
  }

  /** The job with the secrets of a stored document where it has masks. */
  public static Job restored(Job given, JsonNode stored) {
    ObjectNode document = JobDocuments.toTree(given);
    restore(document, stored);
    return JobDocuments.parse(document);
  }

  /** For each secret of a document, after {@link #restore}. */
  public static String refuseLeft(String secret) {
    if (secret.equals(MASK)) {
      throw Problem.inField(
          "",
          "A secret is written "
              + MASK
              + ", which keeps a stored one only while its URL stays the same. Send the secret itself.");
    }
    return secret;
  }
}
