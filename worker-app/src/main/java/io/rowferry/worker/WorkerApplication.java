package io.rowferry.worker;

import io.rowferry.activities.Engine;
import io.rowferry.activities.temporal.StepActivities;
import io.rowferry.workflows.run.Host;
import io.rowferry.workflows.secret.Secrets;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** The worker. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(WorkerSettings.class)
public class WorkerApplication {
  public static void main(String[] arguments) {
    SpringApplication.run(WorkerApplication.class, arguments);
  }

  @Bean
  Engine engine() {
    return new Engine(Secrets.fromEnvironment());
  }

  @Bean
  StepActivities steps(Engine engine, WorkerSettings settings, Namespace namespace) {
    return new StepActivities(
        engine::steps,
        engine::verification,
        () ->
            new Host(
                settings.hostName(),
                settings.hostPatience().toSeconds(),
                namespace.isSearchable()));
  }
}
