package io.rowferry.connectors.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SQL for the target.
 *
 * @param sql the translation or, with a refusal, only a starting point for manual work
 * @param refusal a sentence that names the construct that cannot be translated
 * @param differences sentences that say where the target will not behave exactly as the source does
 */
public record TranslatedSql(String sql, @Nullable String refusal, List<String> differences) {
  public boolean isRefused() {
    return refusal != null;
  }
}
