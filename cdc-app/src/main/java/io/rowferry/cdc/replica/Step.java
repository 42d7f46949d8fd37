package io.rowferry.cdc.replica;

import java.util.List;

/** One change of the replica's schema. {@code effect} is what the policy judges. */
record Step(List<String> effect, List<String> statements) {}
