package io.rowferry.connectors.sink;

import io.rowferry.connectors.Capability;
import java.util.List;

/** Named enum types that tables share. Each type is given by its quoted, qualified name. */
public interface EnumTypes extends Capability {

  /** The type's labels in order, or none if the type does not exist. */
  List<String> labels(String type);

  /** The statement that renames a label. */
  String renameLabel(String type, String from, String to);

  /** The statement that adds a label just before or just after an existing one. */
  String addLabel(String type, String label, boolean before, String existing);
}
