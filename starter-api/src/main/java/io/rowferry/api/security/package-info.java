/** Who may call the API: the account, its tokens and the guarded routes. */
@NullMarked
package io.rowferry.api.security;

import org.jspecify.annotations.NullMarked;
