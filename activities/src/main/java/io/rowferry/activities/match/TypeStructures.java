package io.rowferry.activities.match;

import io.rowferry.activities.value.RowMapping;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.table.TypeStructure;
import io.rowferry.connectors.type.Kind;

/**
 * Checks user-defined types by their structure, because their values are not checked one by one.
 */
public final class TypeStructures {
  private TypeStructures() {}

  public static void check(RowMapping mapping, Catalog source, Catalog sink) {
    for (int i = 0; i < mapping.targets().size(); i++) {
      Column from = mapping.selection().columns().get(i);
      Column to = mapping.targets().get(i);
      if (to.verbatim()) {
        sink.typeStructure(to.nativeType()).ifPresent(there -> refuseDifferent(to, source, there));
      } else if (to.type().kind() == Kind.OTHER
          && from.type().kind() != Kind.OTHER
          && sink.typeStructure(to.nativeType()).filter(TypeStructure::rounds).isPresent()) {
        throw StoreException.permanent(
            "Column %s has the type %s, whose parts may round or cut the texts of %s without an error. Copy them into a text column, and cast them in the sink."
                .formatted(to.name(), to.nativeType(), from.name()));
      }
    }
  }

  private static void refuseDifferent(Column column, Catalog source, TypeStructure there) {
    source
        .typeStructure(column.nativeType())
        .filter(here -> !here.equals(there))
        .ifPresent(
            here -> {
              throw StoreException.permanent(
                  "Column %s has the type %s, which is %s in the source but %s in the sink. Make the two types equal, or give the sink's column another type."
                      .formatted(
                          column.name(),
                          column.nativeType(),
                          here.description(),
                          there.description()));
            });
  }
}
