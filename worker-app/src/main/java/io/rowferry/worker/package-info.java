/** The worker process: its settings, its queues, its health and its orderly end. */
@NullMarked
package io.rowferry.worker;

import org.jspecify.annotations.NullMarked;
