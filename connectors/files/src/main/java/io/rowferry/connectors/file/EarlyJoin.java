package io.rowferry.connectors.file;

import io.rowferry.connectors.StoreException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Appends a table's parts to a draft of its file as their chunks commit, so that little is left to
 * copy and to sync when the table is published.
 *
 * <p>Only this object knows the draft, and the ledger does not. The draft is used only if its parts
 * are the first of those that the ledger has. Otherwise, or after a crash, the parts are joined
 * from the start. An unused draft is deleted with its staging folder.
 */
final class EarlyJoin {
  private final String path;
  private final byte[] lead;

  /** Guards the draft. The object's monitor guards the chunks, and is never held for long. */
  private final ReentrantLock writing = new ReentrantLock();

  private final List<StoredFile> appended = new ArrayList<>();
  private final Map<Integer, StoredFile> waiting = new HashMap<>();
  private int begun;
  private int nextChunk = Integer.MAX_VALUE;
  private boolean started;
  private boolean ended;

  /** {@code lead} is the result of {@link FileFormat#lead}. */
  EarlyJoin(String path, byte[] lead) {
    this.path = path;
    this.lead = lead.clone();
  }

  /** Chunks begin in the order of their numbers, so the lowest that has begun is the first. */
  synchronized void begin(int chunk) {
    begun++;
    if (!started) {
      nextChunk = Math.min(nextChunk, chunk);
    }
  }

  /** Appends the parts that are next in order, unless another thread is already doing so. */
  void add(int chunk, StoredFile part) {
    synchronized (this) {
      if (!ended) {
        waiting.put(chunk, part);
      }
    }
    while (hasNext() && writing.tryLock()) {
      try {
        StoredFile next = takeNext();
        if (next != null) {
          append(part.storage(), next);
        }
      } catch (IOException | StoreException failure) {
        // The chunk has committed. If the cause lasts, the ordinary join meets and reports it.
        abandon(part.storage());
      } finally {
        writing.unlock();
      }
    }
  }

  /**
   * Completes the draft, and returns its path. Returns empty if there is no draft that begins with
   * the first of these parts.
   */
  Optional<String> finish(Storage storage, List<StoredFile> parts) throws IOException {
    writing.lock();
    try {
      if (!end() || !isPrefixOf(parts) || !isIntact(storage)) {
        storage.delete(path);
        return Optional.empty();
      }
      storage.append(path, parts.subList(appended.size(), parts.size()));
      return Optional.of(path);
    } finally {
      writing.unlock();
    }
  }

  /** A table of one chunk has nothing to gain, and its part may already be the whole file. */
  private synchronized boolean hasNext() {
    return begun > 1 && waiting.containsKey(nextChunk);
  }

  private synchronized @Nullable StoredFile takeNext() {
    if (!hasNext()) {
      return null;
    }
    started = true;
    return waiting.remove(nextChunk++);
  }

  /** Returns whether there was a draft in progress. */
  private synchronized boolean end() {
    boolean inProgress = started && !ended;
    ended = true;
    waiting.clear();
    return inProgress;
  }

  private void append(Storage storage, StoredFile part) throws IOException {
    if (appended.isEmpty()) {
      storage.write(path, out -> out.write(lead));
    }
    storage.append(path, List.of(part));
    appended.add(part);
  }

  private void abandon(Storage storage) {
    end();
    try {
      storage.delete(path);
    } catch (IOException | StoreException unreachable) {
      // It is deleted with its staging folder.
    }
  }

  private boolean isPrefixOf(List<StoredFile> parts) {
    return appended.size() <= parts.size()
        && identities(appended).equals(identities(parts.subList(0, appended.size())));
  }

  private boolean isIntact(Storage storage) throws IOException {
    long size = lead.length + appended.stream().mapToLong(StoredFile::size).sum();
    return storage.find(path).filter(draft -> draft.size() == size).isPresent();
  }

  private static List<String> identities(List<StoredFile> files) {
    return files.stream().map(file -> file.path() + " " + file.sizeAndVersion()).toList();
  }
}
