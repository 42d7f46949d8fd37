/** Named connections, and who may use them. */
@NullMarked
package io.rowferry.api.connection;

import org.jspecify.annotations.NullMarked;
