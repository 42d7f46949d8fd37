/** Oracle Database 12.2 and later: array inserts, MERGE, and reads as of one SCN. */
@NullMarked
package io.rowferry.connectors.oracle;

import org.jspecify.annotations.NullMarked;
