package io.rowferry.connectors.file.csv;

import io.rowferry.connectors.StoreException;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Which field of one file each column is. A select list picks from the header; where the header has
 * none of its names, or there is no header, it names the fields in their order, as in ReplicaDB.
 *
 * @param fields a name for each field; empty for one that has none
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

  /** The field of this name; failing that, one that differs in letter case; else -1. */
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
