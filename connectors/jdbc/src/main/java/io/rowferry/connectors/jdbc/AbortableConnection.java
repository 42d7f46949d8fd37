package io.rowferry.connectors.jdbc;

import static java.util.Objects.requireNonNullElse;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Wraps a connection so that {@code abort} works with any driver. Some drivers ignore that call,
 * and {@link Statement#cancel} is the only way to stop a statement that all of them support.
 */
final class AbortableConnection implements InvocationHandler {
  private final Connection connection;
  private volatile @Nullable Statement latest;
  private volatile boolean aborted;

  private AbortableConnection(Connection connection) {
    this.connection = connection;
  }

  static Connection around(Connection connection) {
    return (Connection)
        Proxy.newProxyInstance(
            AbortableConnection.class.getClassLoader(),
            new Class<?>[] {Connection.class},
            new AbortableConnection(connection));
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    switch (method.getName()) {
      case "abort" -> {
        aborted = true;
        cancel();
        return null;
      }
      case "close" -> {
        close();
        return null;
      }
      case "commit", "createStatement", "prepareStatement" -> {
        if (aborted) {
          throw new SQLException("The connection was aborted.", "08003");
        }
      }
      default -> {}
    }
    try {
      Object result = method.invoke(connection, arguments);
      if (result instanceof Statement statement) {
        latest = statement;
      }
      return result;
    } catch (InvocationTargetException e) {
      throw requireNonNullElse(e.getCause(), e);
    }
  }

  private void cancel() throws SQLException {
    Statement statement = latest;
    if (statement != null) {
      statement.cancel();
    }
  }

  /**
   * Rolls back first, because JDBC lets a driver commit, roll back or fail when it is closed with
   * an open transaction.
   */
  private void close() throws SQLException {
    try (connection) {
      if (!connection.isClosed() && !connection.getAutoCommit()) {
        connection.rollback();
      }
    }
  }
}
