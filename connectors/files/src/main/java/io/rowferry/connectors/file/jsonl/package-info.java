/** The JSON Lines format. */
@NullMarked
package io.rowferry.connectors.file.jsonl;

import org.jspecify.annotations.NullMarked;
