package io.rowferry.connectors.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.connectors.table.TableName;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Packs entries into a page, which can be read on its own. A page has the format's version, and
 * then each entry as a letter and its fields. A layout is written once, and later referred to by
 * its number.
 */
public final class PageWriter {
  static final int FORMAT = 1;
  static final int NULL = -1;
  static final int UNCHANGED = -2;

  private final IdentityHashMap<TableLayout, Integer> layouts = new IdentityHashMap<>();
  private ByteBuffer page = ByteBuffer.allocate(1024).put((byte) FORMAT);

  public static byte[] of(LogEntry only) {
    PageWriter page = new PageWriter();
    page.add(only);
    return page.take();
  }

  public int sizeInBytes() {
    return page.position() - 1;
  }

  public void add(LogEntry entry) {
    if (entry instanceof LogEntry.Row row) {
      begin('R', row.layout());
      cells(row.before());
      cells(row.after());
    } else if (entry instanceof LogEntry.Begin begin) {
      place('B', begin.order(), begin.millis());
    } else if (entry instanceof LogEntry.Commit commit) {
      place('C', commit.order(), commit.millis());
    } else if (entry instanceof LogEntry.Truncate truncate) {
      begin('T', truncate.table());
    } else if (entry instanceof LogEntry.Altered altered) {
      begin(altered.renamed().isEmpty() ? 'A' : 'N', altered.layout());
      text(altered.statement());
      room(1).put((byte) (altered.rewrites() ? 1 : 0));
      if (!altered.renamed().isEmpty()) {
        texts(List.copyOf(altered.renamed().keySet()));
        texts(List.copyOf(altered.renamed().values()));
      }
    } else if (entry instanceof LogEntry.Stale stale) {
      begin('L', stale.table());
      text(stale.reason());
    } else if (entry instanceof LogEntry.Stop stop) {
      begin('X', stop.table());
      text(stop.reason());
    } else if (entry instanceof LogEntry.PartitionSeen seen) {
      begin('P', seen.table());
      text(seen.partition());
    }
  }

  /** The page so far. The next entry begins another. */
  public byte[] take() {
    byte[] bytes = Arrays.copyOf(page.array(), page.position());
    page.position(1);
    layouts.clear();
    return bytes;
  }

  private void place(char letter, String order, long millis) {
    room(1 + Long.BYTES).put((byte) letter).putLong(millis);
    text(order);
  }

  private void begin(char letter, TableName table) {
    begin(letter, new TableLayout(table, List.of(), List.of()));
  }

  private void begin(char letter, TableLayout layout) {
    Integer number = layouts.get(layout);
    if (number == null) {
      number = layouts.size();
      layouts.put(layout, number);
      room(1).put((byte) 'S');
      text(layout.table().schema());
      text(layout.table().name());
      texts(layout.columns());
      texts(layout.types());
    }
    room(1 + Integer.BYTES).put((byte) letter).putInt(number);
  }

  private void texts(List<String> texts) {
    room(Integer.BYTES).putInt(texts.size());
    texts.forEach(this::text);
  }

  private void text(String text) {
    cell(text.getBytes(UTF_8));
  }

  private void cells(byte @Nullable [][] cells) {
    room(Integer.BYTES).putInt(cells == null ? NULL : cells.length);
    if (cells != null) {
      for (byte[] cell : cells) {
        cell(cell);
      }
    }
  }

  private void cell(byte @Nullable [] cell) {
    if (cell == null || cell == LogEntry.Row.UNCHANGED) {
      room(Integer.BYTES).putInt(cell == null ? NULL : UNCHANGED);
    } else {
      room(Integer.BYTES + cell.length).putInt(cell.length).put(cell);
    }
  }

  private ByteBuffer room(int bytes) {
    if (page.remaining() < bytes) {
      page =
          ByteBuffer.allocate(page.position() + Math.max(bytes + 1024, page.position()))
              .put(page.flip());
    }
    return page;
  }
}
