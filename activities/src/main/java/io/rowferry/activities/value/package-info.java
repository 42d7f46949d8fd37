/**
 * What happens to a cell between source and sink: transforms, then a conversion that is exact or
 * refuses.
 */
@NullMarked
package io.rowferry.activities.value;

import org.jspecify.annotations.NullMarked;
