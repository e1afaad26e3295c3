/** The gateway: starts the loops and ports, applies policies, and shuts down. */
@NullMarked
package dev.weir.gateway;

import org.jspecify.annotations.NullMarked;
