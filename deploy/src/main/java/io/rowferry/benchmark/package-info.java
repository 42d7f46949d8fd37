/** Times the packaged product against the databases' own tools. */
@NullMarked
package io.rowferry.benchmark;

import org.jspecify.annotations.NullMarked;
