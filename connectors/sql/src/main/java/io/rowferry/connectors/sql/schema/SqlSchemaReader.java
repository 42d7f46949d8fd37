package io.rowferry.connectors.sql.schema;

import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.expression.ExpressionReader;
import io.rowferry.connectors.migration.ObjectOutcome;
import io.rowferry.connectors.schema.OtherObject;
import io.rowferry.connectors.schema.SchemaReader;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlDialect;
import io.rowferry.connectors.table.TableName;
import java.util.List;

/** Base class for the schema readers of SQL databases. */
public abstract class SqlSchemaReader implements SchemaReader {
  /** The difference of an identity that is GENERATED ALWAYS. */
  public static final String ALWAYS_NUMBERED =
      "An INSERT may now give the number itself, which the source refuses.";

  protected final SqlConnection connection;
  protected final SqlDialect dialect;
  protected final ExpressionReader expressions;

  protected SqlSchemaReader(SqlConnection connection, ExpressionReader expressions) {
    this.connection = connection;
    this.dialect = connection.dialect();
    this.expressions = expressions;
  }

  /** Runs the work for one object. If the account may not, the object becomes manual work. */
  protected static void unlessDenied(
      String kind, TableName name, List<OtherObject> others, Runnable work) {
    try {
      work.run();
    } catch (StoreException e) {
      if (e.kind() != StoreException.Kind.DENIED) {
        throw e.at("The " + kind + " " + name);
      }
      others.add(
          new OtherObject(
              kind,
              name,
              null,
              ObjectOutcome.MANUAL,
              "The account may not read it: " + e.reason(),
              ""));
    }
  }
}
