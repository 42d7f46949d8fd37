/** The route that takes records. */
@NullMarked
package io.rowferry.api.etl;

import org.jspecify.annotations.NullMarked;
