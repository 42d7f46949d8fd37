package io.rowferry.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.servers.KafkaServer;
import io.rowferry.servers.Ports;
import io.rowferry.servers.Programs;
import java.nio.file.Path;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream's own cluster, behind TLS and a password. */
@Tag("long")
class SecuredKafkaTest {
  private static final String LOGIN =
      "org.apache.kafka.common.security.plain.PlainLoginModule required ";

  @TempDir Path folder;

  @Test
  void theClientsSettingsPassThrough() throws Exception {
    Path keys = folder.resolve("keys.p12");
    Programs.run(
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
            "-genkeypair",
            "-keyalg",
            "EC",
            "-dname",
            "CN=broker",
            "-ext",
            "san=ip:" + Ports.HOST,
            "-keystore",
            keys.toString(),
            "-storepass",
            "store-secret"));
    String settings =
        String.join(
            "\n",
            "listeners=SASL_SSL://%1$s:%2$d,INNER://%1$s:"
                + Ports.free()
                + ",CONTROLLER://%1$s:%3$d",
            "listener.security.protocol.map=SASL_SSL:SASL_SSL,INNER:PLAINTEXT,CONTROLLER:PLAINTEXT",
            "inter.broker.listener.name=INNER",
            "sasl.enabled.mechanisms=PLAIN",
            "listener.name.sasl_ssl.plain.sasl.jaas.config=" + LOGIN + "user_app=\"secret\";",
            "ssl.keystore.location=" + keys,
            "ssl.keystore.password=store-secret");
    try (KafkaServer broker = KafkaServer.startWith(settings);
        StreamFixture rig = new StreamFixture(SourceServer.POSTGRES, SourceServer.POSTGRES)) {
      rig.source.execute("CREATE TABLE t(id int PRIMARY KEY)");
      ObjectNode client =
          rig.part("kafka")
              .put("connect", "kafka://" + broker.address())
              .putObject("parameters")
              .put("security.protocol", "SASL_SSL")
              .put("sasl.mechanism", "PLAIN")
              .put("ssl.truststore.location", keys.toString())
              .put("ssl.truststore.password", "store-secret");
      client.put("sasl.jaas.config", LOGIN + "username=\"app\" password=\"wrong\";");
      Awaitility.await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> rig.check().problems().toString().contains("Authentication failed"));

      client.put("sasl.jaas.config", LOGIN + "username=\"app\" password=\"secret\";");
      rig.start();
      rig.source.execute("INSERT INTO t VALUES (1)");
      rig.assertEqual();
      assertThat(rig.replicated("SELECT * FROM t")).containsExactly("1");
    }
  }
}
