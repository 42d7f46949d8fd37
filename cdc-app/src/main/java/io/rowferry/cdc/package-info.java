/** The CDC app: a Temporal worker for streams, with health and metrics. */
@NullMarked
package io.rowferry.cdc;

import org.jspecify.annotations.NullMarked;
