package io.rowferry.workflows.gate;

import io.temporal.activity.ActivityInterface;
import java.util.List;

/** The activity through which a gate looks at other workflows. */
@ActivityInterface
public interface GateSteps {
  /** Returns the ids of claims whose workflows have ended. A terminated one sends no signal. */
  List<String> abandonedClaims(List<Claim> claims);
}
