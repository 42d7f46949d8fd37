/** References to secrets, sealed values, and the key that the roles share. */
@NullMarked
package io.rowferry.workflows.secret;

import org.jspecify.annotations.NullMarked;
