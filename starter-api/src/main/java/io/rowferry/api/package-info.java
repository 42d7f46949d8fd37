/** The REST API's process and its connection to Temporal. */
@NullMarked
package io.rowferry.api;

import org.jspecify.annotations.NullMarked;
