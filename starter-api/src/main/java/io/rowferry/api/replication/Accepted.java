package io.rowferry.api.replication;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import org.springframework.http.ResponseEntity;
import org.springframework.web.util.UriUtils;

/** The answer to a request that a workflow now carries out. */
public record Accepted(String id) {
  /** A 202 that points at the status below {@code route}. */
  public static ResponseEntity<Accepted> at(String route, String id) {
    return ResponseEntity.accepted()
        .location(URI.create(route + "/" + UriUtils.encodePathSegment(id, UTF_8)))
        .body(new Accepted(id));
  }
}
