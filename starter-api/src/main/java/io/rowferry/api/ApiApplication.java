package io.rowferry.api;

import io.grpc.StatusRuntimeException;
import io.rowferry.workflows.secret.Secrets;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.client.WorkflowClient;
import io.temporal.serviceclient.RpcRetryOptions;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import io.temporal.spring.boot.TemporalOptionsCustomizer;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The REST API. */
@SpringBootApplication(proxyBeanMethods = false)
public class ApiApplication {
  private static final Logger log = LoggerFactory.getLogger(ApiApplication.class);

  /** A caller is waiting, so an outage of Temporal is reported rather than sat out. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  public static void main(String[] arguments) {
    Environment environment =
        SpringApplication.run(ApiApplication.class, arguments).getEnvironment();
    log.info(
        "The API listens on http://{}:{}",
        environment.getProperty("server.address"),
        environment.getProperty("local.server.port"));
  }

  @Bean
  Secrets secrets() {
    return Secrets.fromEnvironment();
  }

  @Bean
  TemporalOptionsCustomizer<WorkflowServiceStubsOptions.Builder> impatientConnection() {
    return options ->
        options
            .setRpcTimeout(PATIENCE)
            .setRpcRetryOptions(
                RpcRetryOptions.newBuilder().setExpiration(PATIENCE).validateBuildWithDefaults());
  }

  @Bean
  HealthIndicator temporalHealthIndicator(WorkflowClient client) {
    DescribeNamespaceRequest request =
        DescribeNamespaceRequest.newBuilder()
            .setNamespace(client.getOptions().getNamespace())
            .build();
    return () -> {
      try {
        var unused = client.getWorkflowServiceStubs().blockingStub().describeNamespace(request);
        return Health.up().build();
      } catch (StatusRuntimeException e) {
        return Health.down().build();
      }
    };
  }
}
