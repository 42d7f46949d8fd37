package io.rowferry.activities.stream.apply;

import java.util.List;

/** One change of the replica's schema. {@code effect} is what the policy judges. */
record SchemaStep(List<String> effect, List<String> statements) {}
