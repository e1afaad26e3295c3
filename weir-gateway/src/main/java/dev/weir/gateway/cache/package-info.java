/** The last good answers of routes, kept to be served while their upstreams fail. */
@NullMarked
package dev.weir.gateway.cache;

import org.jspecify.annotations.NullMarked;
