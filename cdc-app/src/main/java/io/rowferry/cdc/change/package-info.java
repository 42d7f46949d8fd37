/** What a source's log says, in the form that the ordered topic carries. */
@NullMarked
package io.rowferry.cdc.change;

import org.jspecify.annotations.NullMarked;
