package io.rowferry.workflows.run;

import io.rowferry.workflows.job.Job;

/**
 * One run of a job.
 *
 * @param id minted once; it survives continuation, retry and resume
 */
public record Run(String id, Job job) {}
