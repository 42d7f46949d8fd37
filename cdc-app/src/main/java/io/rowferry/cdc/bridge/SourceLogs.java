package io.rowferry.cdc.bridge;

import io.rowferry.cdc.envelope.OracleLog;
import io.rowferry.cdc.envelope.SqlServerLog;
import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.mongo.ChangeStream;
import io.rowferry.cdc.mysql.Binlog;
import io.rowferry.cdc.postgres.PostgresLog;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.change.ChangeCapture;
import io.rowferry.connectors.change.LogContext;
import io.rowferry.connectors.change.SourceLog;

/** Finds the log of a stream's source. */
public final class SourceLogs implements ChangeCapture {
  @Override
  public SourceLog log(LogContext context) {
    return of(StreamContext.of(context));
  }

  public static SourceLog of(StreamContext site) {
    String url = site.sourceAddress().url();
    if (url.startsWith("jdbc:postgresql:")) {
      return new PostgresLog(site);
    } else if (url.startsWith("jdbc:mysql:") || url.startsWith("jdbc:mariadb:")) {
      return new Binlog(site);
    } else if (url.startsWith("mongodb")) {
      return new ChangeStream(site);
    } else if (url.startsWith("jdbc:oracle:")) {
      return new OracleLog(site);
    } else if (url.startsWith("jdbc:sqlserver:")) {
      return new SqlServerLog(site);
    }
    throw StoreException.permanent(
        "source.connect must begin with jdbc:postgresql:, jdbc:mysql:, jdbc:mariadb:, mongodb, jdbc:oracle: or jdbc:sqlserver:. Changes can be captured from those only; for another source, schedule an incremental job.");
  }
}
