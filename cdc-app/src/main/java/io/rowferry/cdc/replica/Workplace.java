package io.rowferry.cdc.replica;

import io.rowferry.cdc.log.Site;
import io.rowferry.cdc.log.SourceLog;
import io.rowferry.cdc.watch.Gauges;
import io.rowferry.connectors.sink.SinkSession;

/** What all of a lane's work shares within one session of the replica. */
record Workplace(
    Site site,
    SourceLog log,
    SinkSession sink,
    ReplicaLedger ledger,
    Letters letters,
    Refusals refusals,
    Gauges gauges) {}
