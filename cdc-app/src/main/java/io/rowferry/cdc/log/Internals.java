package io.rowferry.cdc.log;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import org.springframework.util.ReflectionUtils;

/**
 * The private fields of Debezium's that the taps need, since it has no hook for a log's bytes. An
 * upgrade of Debezium must pass the streams' tests for that reason.
 */
public final class Internals {
  private Internals() {}

  public static <T> T read(Object owner, String field, Class<T> type) {
    return type.cast(requireNonNull(ReflectionUtils.getField(find(owner, field), owner)));
  }

  public static void write(Object owner, String field, Object value) {
    ReflectionUtils.setField(find(owner, field), owner, value);
  }

  private static Field find(Object owner, String name) {
    Field field = requireNonNull(ReflectionUtils.findField(owner.getClass(), name), name);
    ReflectionUtils.makeAccessible(field);
    return field;
  }
}
