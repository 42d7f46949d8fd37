/** What a stream needs of any source's log, and the Debezium engine that reads it. */
@NullMarked
package io.rowferry.cdc.log;

import org.jspecify.annotations.NullMarked;
