/** The last good answers of routes, kept to be served while their upstreams fail. */
@NullMarked
package dev.weir.gateway.fallback.cache;

import org.jspecify.annotations.NullMarked;
