package io.rowferry.cdc;

import io.rowferry.activities.step.Stores;
import io.rowferry.activities.temporal.Attempts;
import io.rowferry.cdc.kafka.Cluster;
import io.rowferry.workflows.secret.Secrets;
import io.temporal.client.WorkflowClient;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** The CDC app. */
@SpringBootApplication(proxyBeanMethods = false)
@EnableConfigurationProperties(CdcApplication.Settings.class)
public class CdcApplication {
  /**
   * The settings under {@code rowferry.cdc}.
   *
   * @param kafka those of Kafka's clients, by Kafka's own names
   */
  @ConfigurationProperties("rowferry.cdc")
  record Settings(Map<String, String> kafka) {}

  public static void main(String[] arguments) {
    SpringApplication.run(CdcApplication.class, arguments);
  }

  @Bean
  Stores stores() {
    return new Stores(Secrets.fromEnvironment());
  }

  @Bean
  StreamActivities steps(
      Stores stores, Settings settings, StreamMeters meters, WorkflowClient client) {
    return new StreamActivities(
        stores, new Cluster(settings.kafka()), new Attempts(passage -> {}), meters, client);
  }
}
