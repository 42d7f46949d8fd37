/** Makes the copied rows the table's, and builds what was put off. */
@NullMarked
package io.rowferry.activities.publish;

import org.jspecify.annotations.NullMarked;
