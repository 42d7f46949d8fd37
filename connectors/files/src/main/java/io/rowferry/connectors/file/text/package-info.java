/** What the formats that keep no types share: decoding, cutting, and finding and reading types. */
@NullMarked
package io.rowferry.connectors.file.text;

import org.jspecify.annotations.NullMarked;
