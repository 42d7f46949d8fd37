package io.rowferry.workflows.secret;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.rowferry.workflows.job.JsonDocuments;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SecretFieldsTest {
  @ParameterizedTest
  @CsvSource({
    "https://user@host/path?query, https://#@host/#",
    "${HOOK}?token=literal, ${HOOK}?#",
    "https://user:pass/word@host/path, https:#"
  })
  void eachSecretOfAWebhookIsFound(String url, String expected) {
    ObjectNode job = (ObjectNode) JsonDocuments.tree("{}");
    job.putObject("webhook").put("onSuccess", url);
    SecretFields.changeInJob(job, (kind, secret) -> "#");
    assertThat(job.at("/webhook/onSuccess").asText()).isEqualTo(expected);
  }
}
