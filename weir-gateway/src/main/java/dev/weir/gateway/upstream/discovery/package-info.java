/** Follows the servers that a registry lists for an upstream. */
@NullMarked
package dev.weir.gateway.upstream.discovery;

import org.jspecify.annotations.NullMarked;
