package io.rowferry.activities.stream.lifecycle;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.ledger.LedgerText;
import io.rowferry.activities.match.TableFinder;
import io.rowferry.activities.match.TableJob;
import io.rowferry.activities.match.TableJobs;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.connectors.table.TableName;
import io.rowferry.workflows.job.Endpoint;
import io.rowferry.workflows.job.Job;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.stream.ReplicaSpec;
import io.rowferry.workflows.stream.StreamSource;
import java.util.List;

/** The job documents that load and compare a stream's tables. */
final class LoadJobs {
  private LoadJobs() {}

  /** The tables that the stream's patterns select now. */
  static List<TableName> selected(StreamContext context) {
    return selected(context, List.of());
  }

  /** The same, as if the source still had these tables. */
  static List<TableName> selected(StreamContext context, List<TableName> gone) {
    StreamSource source = context.stream().source();
    return context.reading(
        session ->
            TableJobs.sourceTables(
                source.tables(), source.exclude(), new TableFinder(session.catalog(), gone)));
  }

  /** Each table with its name in the replica. */
  static List<TableJob> resolve(StreamContext context, ObjectNode job) {
    return context.reading(
        source ->
            context.writing(
                sink ->
                    new TableJobs(parse(job), source, sink.catalog(), context.isSameEngine())
                        .resolve()));
  }

  /** A job for exactly these tables. */
  static ObjectNode of(StreamContext context, List<TableName> tables) {
    ObjectNode job = withEndpoints(context);
    TableFinder finder = context.reading(session -> new TableFinder(session.catalog()));
    ArrayNode list = job.putArray("tables");
    tables.forEach(table -> list.addObject().put("source", finder.written(table)));
    return job;
  }

  /** Secrets stay as they are in the stream's document: encrypted, or references. */
  private static ObjectNode withEndpoints(StreamContext context) {
    ReplicaSpec replica = context.replica();
    ObjectNode job =
        JsonNodeFactory.instance
            .objectNode()
            .put("jobs", replica.jobs())
            .put("chunkRows", replica.chunkRows());
    endpoint(job.putObject("source"), context.stream().source());
    endpoint(job.putObject("sink").put("schema", replica.schema()), replica);
    return job;
  }

  private static void endpoint(ObjectNode side, Endpoint endpoint) {
    side.put("connect", endpoint.connect())
        .put("user", endpoint.user())
        .put("password", endpoint.password());
    endpoint.parameters().forEach(side.putObject("parameters")::put);
  }

  private static Job parse(ObjectNode job) {
    return JobDocuments.parse(LedgerText.write(job));
  }
}
