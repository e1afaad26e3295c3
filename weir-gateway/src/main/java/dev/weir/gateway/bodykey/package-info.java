/** Finds a limit's key in a request's body, however the body is written. */
@NullMarked
package dev.weir.gateway.bodykey;

import org.jspecify.annotations.NullMarked;
