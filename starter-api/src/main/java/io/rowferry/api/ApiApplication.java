package io.rowferry.api;

import org.springframework.context.annotation.Bean;
import io.rowferry.api.request.Bodies;
import org.springframework.boot.context.properties.ConfigurationPropertiesScan;
import java.time.Duration;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import io.rowferry.api.store.MoveStore;
import io.temporal.serviceclient.RpcRetryOptions;
import io.rowferry.workflows.secret.Secrets;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import io.rowferry.workflows.run.StepFailure;
import io.rowferry.api.store.Store;
import io.rowferry.api.store.StoreSettings;
import io.temporal.spring.boot.TemporalOptionsCustomizer;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.core.env.Environment;

/** The REST API. */
@SpringBootApplication(proxyBeanMethods = false, exclude = DataSourceAutoConfiguration.class)
@ConfigurationPropertiesScan
@EnableScheduling
public class ApiApplication {
  private static final Logger log = LoggerFactory.getLogger(ApiApplication.class);

  /** A caller is waiting, so an outage of Temporal is reported rather than sat out. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  public static void main(String[] arguments) {
    Environment environment = SpringApplication.run(ApiApplication.class, arguments).getEnvironment();
    log.info("The API listens on http://{}:{}", environment.getProperty("server.address"), environment.getProperty("local.server.port"));
  }

  @Bean
  Secrets secrets() {
    return Secrets.fromEnvironment();
  }

  @Bean
  Store store(StoreSettings settings, Secrets secrets) {
    Store store = settings.open(secrets.directory());
    if (!store.isOpen()) {
      store.close();
      throw new StepFailure(StepFailure.Kind.PERMANENT, MoveStore.MOVED);
    }
    return store;
  }

  @Bean
  Bodies bodies() {
    return new Bodies();
  }

  @Bean
  TemporalOptionsCustomizer<WorkflowServiceStubsOptions.Builder> impatientConnection() {
    return options -> options.setRpcTimeout(PATIENCE).setRpcRetryOptions(RpcRetryOptions.newBuilder().setExpiration(PATIENCE).validateBuildWithDefaults());
  }
}
