/** PostgreSQL's log: a publication, a slot, and the messages of pgoutput. */
@NullMarked
package io.rowferry.cdc.postgres;

import org.jspecify.annotations.NullMarked;
