package io.rowferry.api.store;

import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Stores records as JSON. Reading tolerates fields that another release added or removed. */
public final class StoredJson {
  private static final JsonMapper JSON =
      JsonMapper.builder()
          .disable(
              DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
              DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .build();

  private StoredJson() {}

  public static @Nullable String write(@Nullable Object value) {
    return value == null ? null : JSON.writeValueAsString(value);
  }

  public static <T> T read(String text, Class<T> type) {
    return JSON.readValue(text, type);
  }

  public static <T> @Nullable T readOrNull(@Nullable String text, Class<T> type) {
    return text == null ? null : read(text, type);
  }
}
