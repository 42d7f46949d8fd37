package io.rowferry.cdc.bridge;

import io.rowferry.connectors.StoreException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Hands work from the reader's thread to the publisher's. It is bounded in items and in bytes. */
final class PublishQueue {
  private static final int MAX_KILOBYTES = 16 * 1024;

  private record Item(int kilobytes, Runnable work) {}

  private final BlockingQueue<Item> items = new LinkedBlockingQueue<>(8192);
  private final Semaphore room = new Semaphore(MAX_KILOBYTES);

  /** Waits for room. {@code bytes} is the size of the row that the work holds. */
  void add(int bytes, Runnable work) {
    Item item = new Item(Math.min(MAX_KILOBYTES, bytes / 1024), work);
    try {
      room.acquire(item.kilobytes());
      items.put(item);
    } catch (InterruptedException e) {
      throw stopped();
    }
  }

  /** Runs the next piece of work, if one comes within a few milliseconds. */
  void runNext() {
    try {
      Item item = items.poll(10, TimeUnit.MILLISECONDS);
      if (item != null) {
        item.work().run();
        room.release(item.kilobytes());
      }
    } catch (InterruptedException e) {
      throw stopped();
    }
  }

  private static StoreException stopped() {
    Thread.currentThread().interrupt();
    return StoreException.retryable("The stream has stopped.");
  }
}
