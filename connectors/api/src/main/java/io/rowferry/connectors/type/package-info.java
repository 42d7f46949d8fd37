/** Store-independent types: what a column can hold, and how a batch formats its values. */
@NullMarked
package io.rowferry.connectors.type;

import org.jspecify.annotations.NullMarked;
