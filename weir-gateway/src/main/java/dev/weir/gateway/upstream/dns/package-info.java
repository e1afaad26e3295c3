/** Servers' names, looked up without blocking and kept fresh. */
@NullMarked
package dev.weir.gateway.upstream.dns;

import org.jspecify.annotations.NullMarked;
