package io.rowferry.activities.stream.apply;

import io.rowferry.activities.stream.StreamRecord;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a change that the replica has refused.
 *
 * @param values the row's values, for people to read
 * @param change the whole change, as a page in Base64
 */
public record DeadLetterMessage(
    String table,
    String operation,
    String row,
    String cause,
    Map<String, @Nullable String> values,
    String change)
    implements StreamRecord {}
