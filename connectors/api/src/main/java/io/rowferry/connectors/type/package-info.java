/** Types in terms that no store owns: what a column can hold, and how a batch spells it. */
@NullMarked
package io.rowferry.connectors.type;

import org.jspecify.annotations.NullMarked;
