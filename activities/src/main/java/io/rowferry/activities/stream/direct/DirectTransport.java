package io.rowferry.activities.stream.direct;

import io.rowferry.activities.stream.StreamContext;
import io.rowferry.activities.stream.StreamMonitor;
import io.rowferry.activities.stream.apply.ReplicaLedger;
import io.rowferry.activities.stream.lifecycle.Transport;
import io.rowferry.activities.stream.lifecycle.TransportSession;
import io.rowferry.connectors.change.CheckFindings;

/** Hands changes from the log reader to the applier in memory, and stores state in the replica. */
public final class DirectTransport implements Transport {

  @Override
  public void check(StreamContext context, boolean isNew, CheckFindings findings) {
    findings.unless(
        !isNew || ReplicaLedger.read(context, ReplicaLedger::positions).isEmpty(),
        "The replica's ledger has the position of a stream of this name already. Choose another name, or delete that position if no stream uses it.",
        "DELETE FROM rowferry_ledger WHERE scope = 'stream " + context.stream().name() + "';");
  }

  @Override
  public TransportSession open(StreamContext context, StreamMonitor monitor, String owner) {
    return new DirectSession(context, monitor, owner);
  }
}
