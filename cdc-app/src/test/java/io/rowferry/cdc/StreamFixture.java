package io.rowferry.cdc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.activities.ReplicationEngine;
import io.rowferry.activities.local.LocalReplication;
import io.rowferry.activities.local.ProgressListener;
import io.rowferry.activities.step.Attempt;
import io.rowferry.activities.step.StorePools;
import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.direct.DirectTransport;
import io.rowferry.activities.stream.lifecycle.Preflight;
import io.rowferry.activities.stream.lifecycle.StreamCommands;
import io.rowferry.activities.stream.lifecycle.StreamRunner;
import io.rowferry.activities.stream.lifecycle.Transport;
import io.rowferry.cdc.kafka.KafkaCluster;
import io.rowferry.cdc.kafka.KafkaTransport;
import io.rowferry.cdc.kafka.StreamTopics;
import io.rowferry.cdc.kafka.TopicReader;
import io.rowferry.connectors.StoreException;
import io.rowferry.servers.Database;
import io.rowferry.servers.Folders;
import io.rowferry.servers.TestServers;
import io.rowferry.workflows.job.JobDocuments;
import io.rowferry.workflows.job.JsonDocuments;
import io.rowferry.workflows.run.ReplicationResult;
import io.rowferry.workflows.run.Run;
import io.rowferry.workflows.run.SourceSnapshot;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.workflows.run.VerificationPlan;
import io.rowferry.workflows.secret.Secrets;
import io.rowferry.workflows.stream.StreamCheck;
import io.rowferry.workflows.stream.StreamProgress;
import io.rowferry.workflows.stream.StreamSpec;
import io.rowferry.workflows.stream.StreamSteps;
import io.rowferry.workflows.stream.TransportType;
import io.rowferry.workflows.verify.Comparison;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** One stream between new databases, run on this JVM's threads. See {@link OnTransports}. */
final class StreamFixture implements AutoCloseable {
  static final ObjectMapper JSON = new ObjectMapper();

  private static final Secrets SECRETS =
      new Secrets(Map.of("ROWFERRY_DATA_DIR", Folders.temporary("streams").toString()));
  private static final Duration TIMEOUT =
      Duration.ofSeconds(Long.getLong("rowferry.patience", 120));

  static {
    // The binlog client asserts of a negative time in JSON what is not so, and only tests would
    // notice.
    StreamFixture.class.getClassLoader().setPackageAssertionStatus("com.github.shyiko", false);
  }

  final Database source;
  final Database replica;
  final String name = "s" + UUID.randomUUID().toString().substring(0, 8);
  final ObjectNode document = JSON.createObjectNode().put("name", name).put("heartbeatSeconds", 1);

  /** The job of each load so far. */
  final List<JsonNode> loads = new CopyOnWriteArrayList<>();

  /** Runs once a load's snapshot has been taken, and before it is read. */
  Runnable beforeLoad = () -> {};

  /** Whether a launch is told that the stream has run before, as the API tells it. */
  boolean resumes;

  private final StorePools stores = new StorePools(SECRETS);
  private final ReplicationEngine engine = new ReplicationEngine(SECRETS);
  private final TransportType transport = TransportRepeater.current();
  private Attempt attempt = new Attempt();
  private CompletableFuture<Throwable> ended = CompletableFuture.completedFuture(null);
  private StreamMonitor monitor;

  StreamFixture(SourceServer source, SourceServer replica) {
    this(source.newDatabase(), replica == null ? null : replica.newDatabase());
  }

  StreamFixture(Database source, Database replica) {
    this.source = source;
    this.replica = replica;
    document.put("transport", transport.toString());
    endpoint("source", source).put("tables", "*");
    if (replica != null) {
      endpoint("replica", replica).put("retries", 2).put("retryPauseMillis", 50);
    }
  }

  ObjectNode part(String field) {
    return document.withObjectProperty(field);
  }

  StreamCommands commands() {
    return new StreamCommands(context(), transport());
  }

  StreamTopics topics() {
    return new KafkaTransport(kafka()).topics(context());
  }

  boolean usesKafka() {
    return transport == TransportType.KAFKA;
  }

  private Transport transport() {
    return usesKafka() ? new KafkaTransport(kafka()) : new DirectTransport();
  }

  private static KafkaCluster kafka() {
    return new KafkaCluster(Map.of("bootstrap.servers", TestServers.kafka().address()));
  }

  StreamContext context() {
    return new StreamContext(StreamSpec.parse(document), stores, new Attempt());
  }

  StreamCheck check(StreamFixture... others) {
    return new Preflight(context())
        .all(transport(), false, Stream.of(others).map(other -> other.context().stream()).toList());
  }

  StreamProgress progress() {
    return monitor.progress();
  }

  void launch() {
    attempt = new Attempt();
    monitor = new StreamMonitor(replica != null);
    if (resumes) {
      monitor.resuming();
    }
    StreamContext context = context().with(attempt);
    StreamRunner runner =
        new StreamRunner(transport(), this::load, monitor, UUID.randomUUID().toString());
    CompletableFuture<Throwable> end = new CompletableFuture<>();
    Thread thread = new Thread(() -> runner.follow(context));
    thread.setUncaughtExceptionHandler((dead, failure) -> end.complete(failure));
    ended = end;
    thread.start();
  }

  /** Returns when the first load is over. */
  void start() {
    launch();
    await(() -> progress().phase() == StreamProgress.Phase.STREAMING);
  }

  /** Completes with the exception that ends the instance which was launched last. */
  CompletableFuture<Throwable> ending() {
    return ended;
  }

  void stop() {
    attempt.cancel();
    ended.join();
  }

  /** Fails at once if the stream does. */
  void await(Callable<Boolean> condition) {
    try {
      Awaitility.await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(50))
          .atMost(TIMEOUT)
          .until(
              () -> {
                if (ended.isDone()) {
                  throw new AssertionError("The stream has ended.", ended.join());
                }
                return condition.call();
              });
    } catch (ConditionTimeoutException e) {
      throw new AssertionError("Still waiting: " + progress(), e);
    }
  }

  /** The message with which the stream stops. */
  String failure() {
    Awaitility.await().atMost(TIMEOUT).until(ended::isDone);
    assertThat(ended.join()).isInstanceOf(StoreException.class);
    return ended.join().getMessage();
  }

  StreamSteps.CaughtUp catchUp() {
    CompletableFuture<StreamSteps.CaughtUp> caughtUp =
        CompletableFuture.supplyAsync(
            () -> commands().catchUp(TIMEOUT), work -> new Thread(work).start());
    await(caughtUp::isDone);
    return caughtUp.join();
  }

  /** Waits for all that the source has committed, and compares every value. */
  void assertEqual() {
    StreamSteps.CaughtUp caughtUp = catchUp();
    assertThat(commands().deadLetters(false).letters()).isEmpty();
    // As after a copy, this reads both sides as they are, and relies on nothing that the stream
    // does.
    Run run = new Run(name, JobDocuments.parse(caughtUp.job()), null, SourceSnapshot.LOST);
    Comparison found =
        engine.verification(new Attempt()).compare(run, new VerificationPlan.TableRange("", null));
    assertThat(found.differingTables()).as(found.toString()).isZero();
  }

  /** Each row's cells, with bars between them. */
  static List<String> rows(Database database, String query) throws SQLException {
    try (Connection connection = database.connect();
        ResultSet row = connection.createStatement().executeQuery(query)) {
      List<String> rows = new ArrayList<>();
      while (row.next()) {
        StringJoiner cells = new StringJoiner("|");
        for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
          cells.add(requireNonNullElse(row.getString(column), "NULL"));
        }
        rows.add(cells.toString());
      }
      return rows;
    }
  }

  List<String> replicated(String query) throws SQLException {
    return rows(replica, query);
  }

  /**
   * The committed values of a topic, less the stream's prefix, as JSON. A tombstone is JSON's null.
   */
  List<JsonNode> topic(String suffix) {
    String topic = name + "." + suffix;
    List<JsonNode> values = new ArrayList<>();
    if (kafka().administer(admin -> admin.listTopics().names().get()).contains(topic)) {
      try (TopicReader reader = kafka().reader(topic)) {
        reader.read(
            reader.first(),
            reader.end(),
            record ->
                values.add(
                    record.value() == null
                        ? JSON.nullNode()
                        : JsonDocuments.tree(new String(record.value(), UTF_8))));
      }
    }
    return values;
  }

  /** The stored form of each dead letter. Kafka's topic also keeps those that are resolved. */
  List<JsonNode> storedDeadLetters() throws SQLException {
    return usesKafka()
        ? topic("ordered.DLT")
        : replicated("SELECT content FROM rowferry_ledger WHERE kind = 'message' ORDER BY name")
            .stream()
            .map(JsonDocuments::tree)
            .toList();
  }

  List<JsonNode> awaitTopic(String suffix, int records) {
    await(() -> topic(suffix).size() >= records);
    return topic(suffix);
  }

  @Override
  public void close() {
    stop();
    try (stores;
        engine) {
      context().log().drop();
    }
  }

  private List<String> load(StreamContext context, String id, JsonNode job) {
    loads.add(job);
    beforeLoad.run();
    LocalReplication run = new LocalReplication(engine, ProgressListener.NONE);
    try {
      ReplicationResult result =
          context.attempt().stoppable(run::cancel, () -> run.run(JobDocuments.parse(job)));
      assertThat(result.verification() == null || result.verification().equal())
          .as(result.toString())
          .isTrue();
      return result.warnings();
    } catch (StepFailure failure) {
      throw StoreException.permanent(failure.getMessage());
    }
  }

  private ObjectNode endpoint(String side, Database database) {
    part(side).put("connect", database.url().replaceFirst(";autoinstall_known_extensions.*", ""));
    return database.user().isEmpty()
        ? part(side)
        : part(side).put("user", database.user()).put("password", database.password());
  }
}
