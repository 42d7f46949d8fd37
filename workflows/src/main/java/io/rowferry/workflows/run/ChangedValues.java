package io.rowferry.workflows.run;

import io.rowferry.workflows.job.ValueRule;

/** How many values of one sink column a rule of the job has changed. */
public record ChangedValues(String table, String column, ValueRule rule, long count) {}
