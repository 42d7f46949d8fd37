package io.rowferry.workflows.run;

/**
 * Facts about the worker that analysed a job, which workflow code cannot look up itself.
 *
 * @param name stays the same when the worker restarts
 * @param patienceSeconds how long a run that is tied to this host waits for it to come back
 * @param searchable whether the namespace has Rowferry's search attributes
 */
public record WorkerHost(String name, long patienceSeconds, boolean searchable) {}
