package io.rowferry.workflows.gate;

import io.temporal.activity.ActivityInterface;
import java.util.List;

/** What a gate cannot see from inside a workflow. */
@ActivityInterface
public interface GateSteps {
  /** The ids of the claims whose workflows have ended. One that is terminated leaves no word. */
  List<String> abandonedClaims(List<Claim> claims);
}
