package io.rowferry.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.deploy.Product;
import io.rowferry.servers.Database;
import io.rowferry.servers.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Job documents, and the command line that takes them. */
final class JobRequests {
  private JobRequests() {}

  /** A job that still has to say which tables it copies. */
  static ObjectNode between(Database source, Database sink) {
    ObjectNode job = ApiClient.JSON.createObjectNode();
    job.set("source", endpoint(source));
    job.set("sink", endpoint(sink));
    return job;
  }

  static ObjectNode ofTable(String table, Database source, Database sink) {
    ObjectNode job = between(source, sink);
    job.withObjectProperty("source").put("table", table);
    return job;
  }

  /** The packaged command line with these arguments and the job in a file. */
  static ProcessBuilder command(Path folder, JsonNode job, String... arguments) throws IOException {
    Path file = Files.writeString(Files.createTempFile(folder, "job", ".json"), job.toString());
    ProcessBuilder command = Product.command(folder, arguments);
    command.command().add("--job-file=" + file);
    command.environment().put("DATABASE_PASSWORD", TestServers.postgres().password());
    return command;
  }

  private static ObjectNode endpoint(Database database) {
    boolean shared = database.password().equals(TestServers.postgres().password());
    return ApiClient.JSON
        .createObjectNode()
        .put("connect", database.url())
        .put("user", database.user())
        .put("password", shared ? Fleet.PASSWORD_REFERENCE : database.password());
  }
}
