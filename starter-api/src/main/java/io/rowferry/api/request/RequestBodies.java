package io.rowferry.api.request;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.api.problem.Problem;
import io.rowferry.workflows.job.InvalidJobException;
import io.rowferry.workflows.job.JsonDocuments;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpOutputMessage;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.converter.AbstractHttpMessageConverter;

/** Parses every request body as strictly as a job document, with a limit on its size. */
public final class RequestBodies extends AbstractHttpMessageConverter<Object> {
  private static final int MAX_BYTES = 1 << 20;

  public RequestBodies() {
    // Every type, so that no other converter reads a body without these limits.
    super(MediaType.ALL);
  }

  /** Replies are left to Spring's own converters. */
  @Override
  protected boolean canWrite(@Nullable MediaType type) {
    return false;
  }

  @Override
  protected boolean supports(Class<?> type) {
    return true;
  }

  @Override
  protected Object readInternal(Class<?> type, HttpInputMessage message) throws IOException {
    if (!MediaType.APPLICATION_JSON.equalsTypeAndSubtype(message.getHeaders().getContentType())) {
      throw new Problem(
          HttpStatus.UNSUPPORTED_MEDIA_TYPE,
          "Send the body with 'Content-Type: application/json'.");
    }
    String text = textOf(message);
    JsonNode tree = JsonDocuments.tree(text);
    if (type == JsonBody.class) {
      return new JsonBody(text, tree);
    }
    if (!tree.isObject()) {
      throw new InvalidJobException("", "must be a JSON object with this route's fields");
    }
    return JsonDocuments.read(tree, type);
  }

  @Override
  protected void writeInternal(Object value, HttpOutputMessage message) {
    throw new UnsupportedOperationException();
  }

  private static String textOf(HttpInputMessage message) throws IOException {
    byte[] body = message.getBody().readNBytes(MAX_BYTES + 1);
    if (body.length > MAX_BYTES) {
      throw new Problem(
          HttpStatus.CONTENT_TOO_LARGE, "The body is larger than 1 MiB. Send a smaller one.");
    }
    try {
      return UTF_8
          .newDecoder()
          .decode(ByteBuffer.wrap(body))
          .toString()
          .replaceFirst("^\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new InvalidJobException("", "must be JSON in UTF-8");
    }
  }
}
