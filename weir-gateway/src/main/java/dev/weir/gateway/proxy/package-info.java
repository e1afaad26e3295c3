/** A request's way through the gateway: its ticket, the upstream, and its response. */
@NullMarked
package dev.weir.gateway.proxy;

import org.jspecify.annotations.NullMarked;
