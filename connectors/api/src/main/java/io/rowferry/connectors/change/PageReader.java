package io.rowferry.connectors.change;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.table.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads what a {@link PageWriter} wrote. */
public final class PageReader {
  private final ByteBuffer page;
  private final List<TableLayout> layouts = new ArrayList<>();

  private PageReader(byte[] page) {
    this.page = ByteBuffer.wrap(page);
  }

  public static List<LogEntry> read(byte @Nullable [] page) {
    if (page == null || page.length == 0 || page[0] != PageWriter.FORMAT) {
      throw StoreException.permanent(
          "The stream's ordered topic has a record that this version of Rowferry did not write.");
    }
    return new PageReader(page).entries();
  }

  private List<LogEntry> entries() {
    List<LogEntry> entries = new ArrayList<>();
    page.get();
    while (page.hasRemaining()) {
      byte letter = page.get();
      switch (letter) {
        case 'S' -> layouts.add(new TableLayout(new TableName(text(), text()), texts(), texts()));
        case 'R' -> entries.add(new LogEntry.Row(layout(), cells(), cells()));
        case 'T' -> entries.add(new LogEntry.Truncate(layout().table()));
        case 'A' -> entries.add(new LogEntry.Altered(layout(), text(), page.get() == 1));
        case 'N' -> entries.add(new LogEntry.Altered(layout(), text(), page.get() == 1, renames()));
        case 'L' -> entries.add(new LogEntry.Stale(layout().table(), text()));
        case 'X' -> entries.add(new LogEntry.Stop(layout().table(), text()));
        case 'P' -> entries.add(new LogEntry.PartitionSeen(layout().table(), text()));
        case 'B', 'C' -> {
          long millis = page.getLong();
          entries.add(
              letter == 'B'
                  ? new LogEntry.Begin(text(), millis)
                  : new LogEntry.Commit(text(), millis));
        }
        default ->
            throw StoreException.permanent("A record of the stream's ordered topic is damaged.");
      }
    }
    return entries;
  }

  private TableLayout layout() {
    return layouts.get(page.getInt());
  }

  private Map<String, String> renames() {
    List<String> before = texts();
    List<String> after = texts();
    return IntStream.range(0, before.size()).boxed().collect(toMap(before::get, after::get));
  }

  private List<String> texts() {
    return Stream.generate(this::text).limit(page.getInt()).toList();
  }

  private String text() {
    return new String(requireNonNull(cell()), UTF_8);
  }

  private byte @Nullable [][] cells() {
    int count = page.getInt();
    if (count == PageWriter.NULL) {
      return null;
    }
    byte[][] cells = new byte[count][];
    for (int i = 0; i < count; i++) {
      cells[i] = cell();
    }
    return cells;
  }

  private byte @Nullable [] cell() {
    int length = page.getInt();
    if (length < 0) {
      return length == PageWriter.NULL ? null : LogEntry.Row.UNCHANGED;
    }
    byte[] cell = new byte[length];
    page.get(cell);
    return cell;
  }
}
