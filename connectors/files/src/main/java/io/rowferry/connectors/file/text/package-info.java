/** Code shared by the text formats: decoding, splitting, type inference and value parsing. */
@NullMarked
package io.rowferry.connectors.file.text;

import org.jspecify.annotations.NullMarked;
