package io.rowferry.api.request;

import com.fasterxml.jackson.databind.JsonNode;

/** A body that is well-formed JSON, as it was sent. */
public record JsonBody(String text, JsonNode tree) {}
