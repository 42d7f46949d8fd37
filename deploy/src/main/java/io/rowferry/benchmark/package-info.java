/** Times the packaged product beside the databases' own tools. */
@NullMarked
package io.rowferry.benchmark;

import org.jspecify.annotations.NullMarked;
