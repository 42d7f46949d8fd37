package io.rowferry.connectors;

import java.util.Optional;

/** A connector or a session. It overrides {@link #capabilities}, and callers use the rest. */
public interface CapabilityProvider {
  default Capabilities capabilities() {
    return Capabilities.NONE;
  }

  default <C extends Capability> Optional<C> find(Class<C> type) {
    return capabilities().find(type);
  }

  default boolean has(Class<? extends Capability> type) {
    return find(type).isPresent();
  }

  /** Returns a capability that analysis has already found. Its absence here is a bug. */
  default <C extends Capability> C get(Class<C> type) {
    return find(type)
        .orElseThrow(() -> new IllegalStateException("This store lacks " + type.getSimpleName()));
  }
}
