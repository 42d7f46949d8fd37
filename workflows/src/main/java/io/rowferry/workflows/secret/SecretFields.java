package io.rowferry.workflows.secret;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.job.Passwords;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where in a document secrets stand. */
public final class SecretFields {
  /** A webhook's user, path or query is often its password. */
  private static final Pattern WEBHOOK =
      Pattern.compile("^(https?://)(?:([^/?#]+)@)?([^/?#]+[/?#]?)(.*)");

  private SecretFields() {}

  /** Changes each secret of a job document, in place. */
  public static void changeInJob(ObjectNode job, UnaryOperator<String> change) {
    change(job, "hashKey", change);
    JobDocuments.SIDES.forEach(side -> changeInEndpoint(job.withObjectProperty(side), change));
    if (job.get("webhook") instanceof ObjectNode webhook) {
      for (String field : List.of("onSuccess", "onFailure")) {
        change(webhook, field, url -> changeInWebhook(url, change));
      }
    }
  }

  private static String changeInWebhook(String url, UnaryOperator<String> change) {
    Matcher parts = WEBHOOK.matcher(url);
    if (!parts.matches()) {
      return Passwords.replace(url, change);
    }
    return parts.group(1)
        + (parts.group(2) == null ? "" : change.apply(parts.group(2)) + "@")
        + parts.group(3)
        + change.apply(parts.group(4));
  }

  /** The same for a connection, or one side of a job. */
  public static void changeInEndpoint(ObjectNode endpoint, UnaryOperator<String> change) {
    change(endpoint, "password", change);
    change(endpoint, "connect", url -> Passwords.replace(url, change));
    if (endpoint.get("parameters") instanceof ObjectNode parameters) {
      parameters
          .propertyStream()
          .map(Map.Entry::getKey)
          .filter(Passwords::isSecretParameter)
          .toList()
          .forEach(name -> change(parameters, name, change));
    }
  }

  private static void change(ObjectNode object, String field, UnaryOperator<String> change) {
    if (object.hasNonNull(field)) {
      object.put(field, change.apply(object.get(field).asText()));
    }
  }
}
