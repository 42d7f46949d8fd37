/** JSON Lines. */
@NullMarked
package io.rowferry.connectors.file.jsonl;

import org.jspecify.annotations.NullMarked;
