package io.rowferry.connectors.oracle;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import oracle.sql.BINARY_DOUBLE;
import oracle.sql.BINARY_FLOAT;
import oracle.sql.TIMESTAMP;
import oracle.sql.TIMESTAMPTZ;

/** Makes H2's JDBC objects take and describe values as Oracle's driver does. */
final class StandInProxies {
  private StandInProxies() {}

  /** A call on a JDBC object. */
  @SuppressWarnings("ArrayRecordComponent") // The handlers change the arguments in place.
  record Call(Method method, Object[] arguments) {
    String name() {
      return method.getName();
    }

    Object on(Object target) throws SQLException {
      try {
        return method.invoke(target, arguments);
      } catch (InvocationTargetException e) {
        throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e.getCause());
      } catch (IllegalAccessException e) {
        throw new IllegalStateException(e);
      }
    }
  }

  interface Handler {
    Object handle(Call call) throws SQLException;
  }

  static <T> T of(Class<T> type, Handler handler) {
    return type.cast(
        Proxy.newProxyInstance(
            StandInProxies.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return method.getName().equals("equals")
                    ? proxy == arguments[0]
                    : handler.handle(
                        new Call(method, arguments == null ? new Object[0] : arguments));
              } catch (SQLException e) {
                throw StandInErrors.fromH2(e);
              }
            }));
  }

  /** A parameter's value, decoded by the driver's own classes. Empty bytes are NULL. */
  static Object forH2(Object value) throws SQLException {
    if (value instanceof TIMESTAMP moment) {
      return moment.toLocalDateTime();
    } else if (value instanceof TIMESTAMPTZ instant) {
      return instant.toZonedDateTime().toOffsetDateTime();
    } else if (value instanceof BINARY_DOUBLE number) {
      return number.doubleValue();
    } else if (value instanceof BINARY_FLOAT number) {
      return number.floatValue();
    }
    return value instanceof byte[] bytes && bytes.length == 0 ? null : value;
  }

  static Object described(Object outcome) {
    return outcome instanceof ResultSet result
        ? of(
            ResultSet.class,
            call ->
                call.name().equals("getMetaData")
                    ? described(result.getMetaData())
                    : call.on(result))
        : outcome;
  }

  private static ResultSetMetaData described(ResultSetMetaData shape) {
    return of(
        ResultSetMetaData.class,
        call -> {
          if (call.name().equals("getColumnTypeName")) {
            return typeName(shape, (int) call.arguments()[0]);
          }
          boolean unbounded =
              call.name().equals("getPrecision")
                  && shape
                      .getColumnTypeName((int) call.arguments()[0])
                      .matches("DECFLOAT|INTEGER|BIGINT");
          return unbounded ? 0 : call.on(shape);
        });
  }

  private static String typeName(ResultSetMetaData shape, int column) throws SQLException {
    return switch (shape.getColumnType(column)) {
      case Types.NUMERIC, Types.DECIMAL, Types.INTEGER, Types.BIGINT -> "NUMBER";
      case Types.REAL -> "BINARY_FLOAT";
      case Types.DOUBLE -> "BINARY_DOUBLE";
      case Types.VARCHAR -> "VARCHAR2";
      case Types.CHAR -> "CHAR";
      case Types.CLOB -> "CLOB";
      case Types.VARBINARY -> "RAW";
      case Types.BLOB -> "BLOB";
      case Types.TIMESTAMP -> shape.getScale(column) == 0 ? "DATE" : "TIMESTAMP";
      default -> shape.getColumnTypeName(column);
    };
  }
}
