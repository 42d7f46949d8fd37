package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import io.rowferry.connectors.schema.TargetType;
import java.util.List;
import java.util.Optional;

/** Describes the types that a user names for new columns. It changes nothing. */
public interface TypeLookup extends Capability {

  /**
   * Returns the type under the name that a CREATE TABLE may use. Empty unless the text is a type
   * and nothing else.
   *
   * @param name only words, dots, one list of numbers, and brackets
   */
  Optional<TargetType> find(String name);

  /**
   * The names of the store's widest types for exact numbers, for text and for bytes, in that order.
   */
  List<String> widest();
}
