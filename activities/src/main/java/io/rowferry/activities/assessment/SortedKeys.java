package io.rowferry.activities.assessment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.rowferry.activities.digest.HashedRow;
import io.rowferry.activities.digest.HashedRowSorter;
import io.rowferry.activities.digest.RowHasher;
import io.rowferry.connectors.batch.RowBatch;
import io.rowferry.connectors.expression.Collation;
import io.rowferry.connectors.migration.IndexKeys;
import io.rowferry.connectors.table.Column;
import io.rowferry.connectors.type.Kind;
import io.rowferry.connectors.type.ValueType;
import java.nio.ByteBuffer;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Groups rows by a key as the target would compare it, in bounded memory. Keys are hashed and
 * sorted, and what does not fit in memory goes to temporary files.
 */
final class SortedKeys implements AutoCloseable {
  private static final long MEMORY = 32L << 20;
  private static final Pattern ACCENTS = Pattern.compile("\\p{M}+");

  private final List<Column> columns;
  private final List<Collation> collations;
  private final List<Integer> prefixes;
  private final @Nullable IndexKeys target;
  private final HashedRowSorter sorter;
  private final RowHasher hasher;
  private final RowBatch entry;
  private final BitSet kept = new BitSet();
  private long position;

  /**
   * Receives the rows that have one key. {@code referenced} says whether a parent row has it too.
   */
  interface Group {
    void accept(Tally rows, boolean referenced);
  }

  /** The key has the types and the collations of these columns of the table. */
  SortedKeys(
      AssessedTable table, List<String> key, List<Integer> prefixes, @Nullable IndexKeys target) {
    this.columns =
        key.stream().map(name -> table.mapping().targets().get(table.position(name))).toList();
    this.collations =
        key.stream().map(name -> table.constraints().collations(name).target()).toList();
    this.prefixes = prefixes;
    this.target = target;
    this.sorter = new HashedRowSorter(MEMORY, () -> table.attempt().advance(0, 0));
    // The last cell has the row's position and its key. It is NULL for a parent row.
    List<Column> hashed = new ArrayList<>();
    columns.forEach(
        column -> hashed.add(Column.neutral("key " + hashed.size(), column.type(), true)));
    List<String> hashedKey = Column.names(hashed);
    hashed.add(Column.neutral("row", ValueType.of(Kind.BINARY), true));
    this.hasher = new RowHasher(hashed, hashedKey);
    this.entry = new RowBatch(hashed.size(), 1);
    kept.set(columns.size());
  }

  /** Adds the rows to count. A key with a NULL equals nothing, so its row is left out. */
  void addRows(AssessedTable table, List<String> key, @Nullable String filter) {
    add(table, key, filter, false);
  }

  void addParents(AssessedTable table, List<String> key) {
    add(table, key, null, true);
  }

  void forEachGroup(Group groups) {
    PeekingIterator<HashedRow> rows = Iterators.peekingIterator(sorter.sorted());
    while (rows.hasNext()) {
      HashedRow.Hash key = requireNonNull(rows.peek()).key();
      Tally group = new Tally();
      boolean referenced = false;
      while (rows.hasNext() && requireNonNull(rows.peek()).key().equals(key)) {
        byte[] row = requireNonNull(rows.next()).cell(columns.size());
        if (row == null) {
          referenced = true;
        } else {
          group.add(
              ByteBuffer.wrap(row).getLong(),
              () ->
                  row.length == Long.BYTES
                      ? null
                      : new String(row, Long.BYTES, row.length - Long.BYTES, UTF_8));
        }
      }
      groups.accept(group, referenced);
    }
  }

  @Override
  public void close() {
    sorter.close();
  }

  /** Returns the part of a value that an index with this prefix holds. */
  static byte[] prefix(byte[] cell, Kind kind, int length) {
    if (length == 0 || cell.length <= length) {
      return cell;
    }
    if (kind != Kind.TEXT) {
      return Arrays.copyOf(cell, length);
    }
    int[] points = new String(cell, UTF_8).codePoints().limit(length).toArray();
    return new String(points, 0, points.length).getBytes(UTF_8);
  }

  private void add(
      AssessedTable table, List<String> key, @Nullable String filter, boolean parents) {
    table.read(
        key,
        filter,
        (batch, refused, converter) -> {
          List<Map<String, String>> folded =
              IntStream.range(0, columns.size())
                  .mapToObj(column -> foldedByTarget(batch, refused, column))
                  .toList();
          for (int row = refused.nextClearBit(0);
              row < batch.rows();
              row = refused.nextClearBit(row + 1)) {
            entry.clear();
            boolean whole = true;
            for (int column = 0; column < columns.size(); column++) {
              byte[] cell = batch.cell(row, column);
              whole &= cell != null;
              entry.add(cell == null ? null : compared(cell, column, folded.get(column)));
            }
            if (whole) {
              entry.add(
                  parents
                      ? null
                      : describe(requireNonNullElse(table.key(converter, batch, row), "")));
              hasher.hash(entry, 0, RowHasher.NONE_REFUSED);
              sorter.add(hasher.candidate(entry, 0, RowHasher.NONE_REFUSED, kept));
            }
          }
        });
  }

  private byte[] describe(String key) {
    byte[] text = key.getBytes(UTF_8);
    return ByteBuffer.allocate(Long.BYTES + text.length).putLong(position++).put(text).array();
  }

  /** The case of letters beyond ASCII depends on the target's locale, so the target folds those. */
  private Map<String, String> foldedByTarget(RowBatch batch, BitSet refused, int column) {
    if (target == null
        || columns.get(column).type().kind() != Kind.TEXT
        || !collations.get(column).ignoresCase()) {
      return Map.of();
    }
    List<String> texts =
        IntStream.range(0, batch.rows())
            .filter(row -> !refused.get(row) && !batch.isNull(row, column))
            .mapToObj(row -> requireNonNull(batch.text(row, column)))
            .filter(text -> !CharMatcher.ascii().matchesAllOf(text))
            .toList();
    List<String> lower = texts.isEmpty() ? List.of() : target.foldCase(texts);
    Map<String, String> folded = new HashMap<>();
    for (int i = 0; i < lower.size(); i++) {
      folded.put(texts.get(i), lower.get(i));
    }
    return folded;
  }

  private byte[] compared(byte[] cell, int column, Map<String, String> folded) {
    Kind kind = columns.get(column).type().kind();
    Collation collation = collations.get(column);
    if (kind != Kind.TEXT || collation.equals(Collation.EXACT)) {
      return prefix(cell, kind, prefixes.get(column));
    }
    String text = new String(cell, UTF_8);
    if (collation.ignoresCase()) {
      text = folded.getOrDefault(text, text.toLowerCase(Locale.ROOT));
    }
    if (collation.ignoresAccents()) {
      text = ACCENTS.matcher(Normalizer.normalize(text, Normalizer.Form.NFD)).replaceAll("");
    }
    if (collation.ignoresTrailingSpaces()) {
      text = CharMatcher.is(' ').trimTrailingFrom(text);
    }
    return prefix(text.getBytes(UTF_8), kind, prefixes.get(column));
  }
}
