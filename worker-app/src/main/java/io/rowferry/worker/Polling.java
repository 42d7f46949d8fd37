package io.rowferry.worker;

import io.rowferry.activities.temporal.ServiceActivities;
import io.rowferry.activities.temporal.StepActivities;
import io.temporal.worker.WorkerFactory;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.ApplicationListener;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;

/** Starts polling once Temporal answers, and drains when the process is told to end. */
@Component
final class Polling implements ApplicationRunner, ApplicationListener<ContextClosedEvent> {
  private static final Logger log = LoggerFactory.getLogger(Polling.class);
  private static final long SECONDS_TO_STOP = 5;
  private static final long SECONDS_BETWEEN_CHECKS = 10;

  private final WorkerFactory factory;
  private final WorkerSettings settings;
  private final StepActivities steps;
  private final ServiceActivities services;
  private final Namespace namespace;
  private final Environment environment;
  private final CountDownLatch closing = new CountDownLatch(1);

  Polling(
      WorkerFactory factory,
      WorkerSettings settings,
      StepActivities steps,
      ServiceActivities services,
      Namespace namespace,
      Environment environment) {
    this.factory = factory;
    this.settings = settings;
    this.steps = steps;
    this.services = services;
    this.namespace = namespace;
    this.environment = environment;
  }

  @Override
  public void run(ApplicationArguments arguments) throws InterruptedException {
    if (!awaitTemporal()) {
      return;
    }
    namespace.registerSearchAttributes();
    Queues.register(factory, settings, steps, services);
    factory.start();
    log.info(
        "The worker on {} polls {} with {} chunk slots; health is at http://{}:{}/actuator/health",
        settings.hostName(),
        namespace,
        settings.chunkSlots(),
        environment.getProperty("server.address"),
        environment.getProperty("local.server.port"));
    Thread watcher = new Thread(this::reportOutages, "temporal-watcher");
    watcher.setDaemon(true);
    watcher.start();
  }

  /** Logs an outage once. The SDK's pollers, which would each log it at every try, are silenced. */
  private void reportOutages() {
    try {
      while (!closing.await(SECONDS_BETWEEN_CHECKS, TimeUnit.SECONDS)) {
        awaitTemporal();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Returns false if the process is told to end first. */
  private boolean awaitTemporal() throws InterruptedException {
    Optional<String> reported = Optional.empty();
    for (Optional<String> trouble = namespace.trouble();
        trouble.isPresent();
        trouble = namespace.trouble()) {
      if (!trouble.equals(reported)) {
        log.warn("Waiting for Temporal's {}: {}", namespace, trouble.get());
        reported = trouble;
      }
      if (closing.await(1, TimeUnit.SECONDS)) {
        return false;
      }
    }
    reported.ifPresent(over -> log.info("Temporal answers."));
    return true;
  }

  @Override
  public void onApplicationEvent(ContextClosedEvent event) {
    closing.countDown();
    factory.shutdown();
    factory.awaitTermination(settings.grace().toMillis(), TimeUnit.MILLISECONDS);
    if (!factory.isTerminated()) {
      log.info("The grace period is over; the steps still in flight go to other workers.");
      services.attempts().stopAll();
      factory.awaitTermination(SECONDS_TO_STOP, TimeUnit.SECONDS);
    }
  }
}
