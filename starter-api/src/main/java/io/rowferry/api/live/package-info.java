/** Progress over a WebSocket. */
@NullMarked
package io.rowferry.api.live;

import org.jspecify.annotations.NullMarked;
