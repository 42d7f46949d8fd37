package io.rowferry.connectors;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The capabilities that a store declares. An implementation is created only when it is asked for,
 * so declaring one costs no request to the server. A later declaration replaces an earlier one.
 */
public final class Capabilities {
  public static final Capabilities NONE = new Capabilities(type -> Optional.empty());

  private final Function<Class<?>, Optional<? extends Capability>> lookup;

  private Capabilities(Function<Class<?>, Optional<? extends Capability>> lookup) {
    this.lookup = lookup;
  }

  public <C extends Capability> Capabilities with(Class<C> type, Supplier<C> implementation) {
    return withOptional(type, () -> Optional.of(implementation.get()));
  }

  /** Declares a capability that depends on the server, such as its version or its topology. */
  public <C extends Capability> Capabilities withOptional(
      Class<C> type, Supplier<Optional<C>> implementation) {
    return new Capabilities(wanted -> wanted == type ? implementation.get() : lookup.apply(wanted));
  }

  public <C extends Capability> Capabilities without(Class<C> type) {
    return withOptional(type, Optional::empty);
  }

  <C extends Capability> Optional<C> find(Class<C> type) {
    return lookup.apply(type).map(type::cast);
  }
}
