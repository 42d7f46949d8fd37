package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Maps columns to the fields of one CSV file. A select list normally picks columns from the header.
 * If there is no header, or the list does not match it, the list names the fields in order, as in
 * ReplicaDB.
 *
 * @param fields the name of each field, which is empty for an unnamed field
 */
record CsvColumnMapping(List<String> fields) {
  static CsvColumnMapping of(CsvLayout layout, List<String> listed) {
    CsvColumnMapping header = new CsvColumnMapping(layout.header());
    if (listed.isEmpty()
        || (!layout.header().isEmpty()
            && listed.stream().allMatch(name -> header.indexOf(name) >= 0))) {
      return header;
    }
    boolean misplaced =
        IntStream.range(0, listed.size())
            .anyMatch(
                i -> header.indexOf(listed.get(i)) >= 0 && header.indexOf(listed.get(i)) != i);
    if (!misplaced && (listed.size() == layout.width() || layout.width() == 0)) {
      return new CsvColumnMapping(listed);
    }
    throw StoreException.permanent(
        layout.header().isEmpty()
            ? "The job names %d columns, but the first row has %d fields."
                .formatted(listed.size(), layout.width())
            : "It has no column %s; its header has %s."
                .formatted(
                    listed.stream()
                        .filter(name -> header.indexOf(name) < 0)
                        .findFirst()
                        .orElseThrow(),
                    String.join(", ", header.named())));
  }

  List<String> named() {
    return fields.stream().filter(name -> !name.isEmpty()).toList();
  }

  /**
   * Returns the index of the field with this name, preferring an exact match to a case-insensitive
   * one. Returns -1 if there is none.
   */
  int indexOf(String name) {
    if (name.isEmpty() || fields.contains(name)) {
      return name.isEmpty() ? -1 : fields.indexOf(name);
    }
    return IntStream.range(0, fields.size())
        .filter(i -> fields.get(i).equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }
}
