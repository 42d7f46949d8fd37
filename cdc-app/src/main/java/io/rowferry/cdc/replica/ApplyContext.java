package io.rowferry.cdc.replica;

import io.rowferry.cdc.log.StreamContext;
import io.rowferry.cdc.watch.StreamMonitor;
import io.rowferry.connectors.change.SourceLog;
import io.rowferry.connectors.sink.SinkSession;

/** What all of a lane's work shares within one session of the replica. */
record ApplyContext(
    StreamContext site,
    SourceLog log,
    SinkSession sink,
    ReplicaLedger ledger,
    DeadLetterQueue letters,
    Refusals refusals,
    StreamMonitor gauges) {}
