package io.rowferry.activities.stream;

import static io.rowferry.activities.ledger.LedgerFormat.each;

import io.rowferry.connectors.change.CapturedTable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A stored {@link CapturedTable}. Release 0.1 did not store partitions or enum labels. */
public record StoredCapturedTable(
    StoredDefinition table,
    List<String> key,
    String identity,
    String storage,
    String revision,
    Map<String, StoredFacts> facts,
    @Nullable Map<String, StoredPartition> partitions,
    @Nullable Map<String, List<StoredLabel>> enums)
    implements StreamRecord {

  public static StoredCapturedTable of(CapturedTable captured) {
    Map<String, CapturedTable.Partition> partitions = captured.partitions();
    Map<String, List<CapturedTable.Label>> enums = captured.enums();
    return new StoredCapturedTable(
        StoredDefinition.of(captured.table()),
        captured.key(),
        captured.identity(),
        captured.storage(),
        captured.revision(),
        eachValue(captured.facts(), StoredFacts::of),
        partitions == null ? null : StoredPartition.of(partitions),
        enums == null ? null : eachValue(enums, labels -> each(labels, StoredLabel::of)));
  }

  public CapturedTable restore() {
    return new CapturedTable(
        table.restore(),
        key,
        identity,
        storage,
        revision,
        eachValue(facts, StoredFacts::restore),
        partitions == null ? null : StoredPartition.restore(partitions),
        enums == null ? null : eachValue(enums, labels -> each(labels, StoredLabel::restore)));
  }

  private static <A, B> Map<String, B> eachValue(Map<String, A> values, Function<A, B> convert) {
    Map<String, B> converted = new LinkedHashMap<>();
    values.forEach((name, value) -> converted.put(name, convert.apply(value)));
    return converted;
  }

  record StoredFacts(String type, String identity, boolean filled, @Nullable String filling) {
    static StoredFacts of(CapturedTable.Facts facts) {
      return new StoredFacts(facts.type(), facts.identity(), facts.filled(), facts.filling());
    }

    CapturedTable.Facts restore() {
      return new CapturedTable.Facts(type, identity, filled, filling);
    }
  }

  record StoredLabel(String id, String version, String text) {
    static StoredLabel of(CapturedTable.Label label) {
      return new StoredLabel(label.id(), label.version(), label.text());
    }

    CapturedTable.Label restore() {
      return new CapturedTable.Label(id, version, text);
    }
  }

  /** A stored {@link CapturedTable.Partition}. */
  public record StoredPartition(String version, boolean logged) {
    public static Map<String, StoredPartition> of(Map<String, CapturedTable.Partition> partitions) {
      return eachValue(
          partitions, partition -> new StoredPartition(partition.version(), partition.logged()));
    }

    public static Map<String, CapturedTable.Partition> restore(
        Map<String, StoredPartition> stored) {
      return eachValue(
          stored,
          partition -> new CapturedTable.Partition(partition.version(), partition.logged()));
    }
  }
}
