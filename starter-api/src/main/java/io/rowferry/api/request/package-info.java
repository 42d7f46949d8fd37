/** How requests are read: bodies, names and secrets that are sent back masked. */
@NullMarked
package io.rowferry.api.request;

import org.jspecify.annotations.NullMarked;
