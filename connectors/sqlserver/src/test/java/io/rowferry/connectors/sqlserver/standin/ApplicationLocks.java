package io.rowferry.connectors.sqlserver.standin;

import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** Application locks that sessions own. */
final class ApplicationLocks {
  private final List<Held> held = new ArrayList<>();

  record Held(int session, String resource, boolean exclusive) {}

  synchronized List<Held> all() {
    return List.copyOf(held);
  }

  /** Like {@code sp_getapplock}, returns 0 on success and -1 on timeout. */
  synchronized int take(Held wanted, long millis, Socket socket) {
    long end = System.currentTimeMillis() + millis;
    while (held.stream()
        .anyMatch(
            other ->
                other.session() != wanted.session()
                    && other.resource().equals(wanted.resource())
                    && (other.exclusive() || wanted.exclusive()))) {
      if (System.currentTimeMillis() >= end || socket.isClosed()) {
        return -1;
      }
      try {
        wait(100);
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }
    held.add(wanted);
    return 0;
  }

  synchronized void release(int session, String resource) {
    if (!held.remove(new Held(session, resource, true))
        && !held.remove(new Held(session, resource, false))) {
      throw new TdsError(
          1223, "Cannot release the application lock because it is not currently held.");
    }
    notifyAll();
  }

  synchronized void releaseAll(int session) {
    held.removeIf(lock -> lock.session() == session);
    notifyAll();
  }
}
