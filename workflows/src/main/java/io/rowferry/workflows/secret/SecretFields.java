package io.rowferry.workflows.secret;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.JobDocuments;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Knows which fields of a document may hold secrets. */
public final class SecretFields {
  /** Rowferry's own parameters that hold no secret, and the drivers' switches for encryption. */
  private static final Pattern SHOWN_PARAMETER =
      Pattern.compile(
          "(format|parquet|orc|columns|row)(\\.\\w+)?|driver|topic|partition|key|sample|timestamps|dateNumbers|partSize"
              + "|createKeys|memoryLimit|lockTimeout"
              + "|region|secure-connection|keyFileName|acks|security\\.protocol|sasl\\.mechanism"
              + "|namespace|partitionBy(\\..+)?|commitSeconds|keepSnapshotMinutes|feed"
              + "|ssl|sslmode|sslMode|tls|encrypt|trustServerCertificate");

  /** What kind of text may be a secret. */
  public enum Kind {
    /** A password or a key, in a field of its own. */
    PASSWORD,
    PARAMETER,
    PART_OF_URL
  }

  /** Gives the text to put in a secret's place. */
  public interface Change {
    String apply(Kind kind, String secret);
  }

  private SecretFields() {}

  /** Drivers have too many names for secrets to list, so every unlisted parameter counts as one. */
  static boolean isShownParameter(String name) {
    return SHOWN_PARAMETER.matcher(name).matches();
  }

  /** Changes each secret of a job document, in place. */
  public static void changeInJob(ObjectNode job, Change change) {
    change(job, "hashKey", key -> change.apply(Kind.PASSWORD, key));
    JobDocuments.SIDES.forEach(side -> changeInEndpoint(job.withObjectProperty(side), change));
    if (job.get("webhook") instanceof ObjectNode webhook) {
      for (String field : List.of("onSuccess", "onFailure")) {
        change(webhook, field, url -> changeInUrl(StoreUrl.ofWebhook(url), change));
      }
    }
  }

  /** Changes each secret of a connection, or of one endpoint of a job or a stream, in place. */
  public static void changeInEndpoint(ObjectNode endpoint, Change change) {
    change(endpoint, "password", password -> change.apply(Kind.PASSWORD, password));
    change(endpoint, "connect", url -> changeInUrl(StoreUrl.of(url), change));
    if (endpoint.get("parameters") instanceof ObjectNode parameters) {
      parameters
          .propertyStream()
          .map(Map.Entry::getKey)
          .filter(name -> !isShownParameter(name))
          .toList()
          .forEach(name -> change(parameters, name, value -> change.apply(Kind.PARAMETER, value)));
    }
  }

  private static String changeInUrl(StoreUrl url, Change change) {
    return url.changeHidden(part -> change.apply(Kind.PART_OF_URL, part));
  }

  private static void change(ObjectNode object, String field, UnaryOperator<String> change) {
    if (object.hasNonNull(field)) {
      object.put(field, change.apply(object.get(field).asText()));
    }
  }
}
