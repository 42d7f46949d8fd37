package io.rowferry.cdc.log;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.connectors.StoreAddress;
import io.rowferry.connectors.StoreException;
import io.rowferry.connectors.sink.SinkSession;
import io.rowferry.connectors.source.SourceSession;
import io.rowferry.connectors.sql.SqlConnection;
import io.rowferry.connectors.sql.SqlSourceSession;
import io.rowferry.connectors.table.Catalog;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.stream.ReplicaSpec;
import io.rowferry.workflows.stream.StreamSpec;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One stream, with what one thread reaches its stores through. Cancelling the attempt stops it. */
public record StreamContext(StreamSpec stream, StorePools stores, Attempt attempt) {
  public StreamContext with(Attempt other) {
    return new StreamContext(stream, stores, other);
  }

  public StoreAddress sourceAddress() {
    return stores.address(stream.source());
  }

  public String sourceEngine() {
    return stores.source(stream.source()).engine();
  }

  public <T> T reading(Function<SourceSession, T> work) {
    return stores.reading(stream.source(), attempt, work);
  }

  /** All that the source has now. */
  public Set<TableName> tables() {
    return reading(
        session -> session.catalog().entries().stream().map(Catalog.Entry::name).collect(toSet()));
  }

  /**
   * Work on tables that were there a moment ago. If it fails and one has been dropped since, the
   * failure passes: another attempt will know of the drop.
   */
  public <T> T unlessDropped(List<TableName> tables, Supplier<T> work) {
    try {
      return work.get();
    } catch (StoreException e) {
      if (e.kind() == StoreException.Kind.TRANSIENT || tables().containsAll(tables)) {
        throw e;
      }
      throw StoreException.retryable("A table was dropped while it was read. " + e.reason());
    }
  }

  /** For a source that speaks SQL. */
  public <T> T asking(Function<SqlConnection, T> work) {
    return reading(session -> work.apply(link(session)));
  }

  public void telling(Consumer<SqlConnection> work) {
    asking(
        link -> {
          work.accept(link);
          return true;
        });
  }

  public static SqlConnection link(SourceSession session) {
    return ((SqlSourceSession) session).connection();
  }

  public ReplicaSpec replica() {
    return requireNonNull(stream.replica());
  }

  public boolean hasLikeEngines() {
    return sourceEngine().equals(stores.sink(replica()).engine());
  }

  public <T> T writing(Function<SinkSession, T> work) {
    return stores.writing(replica(), attempt, work);
  }
}
