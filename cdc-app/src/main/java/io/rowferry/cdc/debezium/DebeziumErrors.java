package io.rowferry.cdc.debezium;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.LogPosition;
import io.rowferry.workflows.secret.Redaction;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;

/** Classifies Debezium's failures. */
final class DebeziumErrors {
  private static final Pattern LOST =
      Pattern.compile("no longer available on the server|None of the log files contain");

  private DebeziumErrors() {}

  /** The next start checks the account and the position itself, so most errors are retryable. */
  static StoreException classify(Throwable failure) {
    List<Throwable> chain = Throwables.getCausalChain(failure);
    for (Throwable cause : chain) {
      if (cause instanceof StoreException own) {
        return own;
      }
      if (LOST.matcher(String.valueOf(cause.getMessage())).find()) {
        return LogPosition.lost("the source no longer has it");
      }
    }
    String message = "Reading the source's log failed: " + explain(failure);
    return chain.stream().anyMatch(DebeziumErrors::isRetryable)
        ? StoreException.retryable(message)
        : StoreException.permanent(message);
  }

  /** The innermost messages, which name the cause. */
  static String explain(Throwable failure) {
    List<String> messages =
        Throwables.getCausalChain(failure).stream()
            .map(cause -> requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()))
            .filter(
                message ->
                    !message.matches(
                        "(?s)(An exception occurred in the change event|Error while processing event|[\\w.]+Exception: ).*"))
            .distinct()
            .toList();
    String said =
        String.join(": ", messages.subList(Math.max(0, messages.size() - 2), messages.size()));
    return Redaction.untilUrl(said.substring(0, Math.min(said.length(), 1000)));
  }

  private static boolean isRetryable(Throwable cause) {
    return String.valueOf(cause.getMessage())
            .matches(
                "(?s)Connector configuration is not valid.*(Unable to connect|timed out|Error while validating).*")
        || cause instanceof SQLException
        || cause instanceof IOException
        || cause instanceof TimeoutException
        || cause instanceof InterruptedException
        || cause instanceof org.apache.kafka.connect.errors.RetriableException;
  }
}
