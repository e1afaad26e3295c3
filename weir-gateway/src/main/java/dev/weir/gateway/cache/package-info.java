/**
 * Stored responses: those that a route's {@code cache} serves while they are fresh, and those that
 * the {@code cache} fallback serves in an outage.
 */
@NullMarked
package dev.weir.gateway.cache;

import org.jspecify.annotations.NullMarked;
