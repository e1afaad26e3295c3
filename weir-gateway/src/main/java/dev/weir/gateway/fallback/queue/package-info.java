/**
 * Keeps writes in a broker while their upstream is unavailable, and delivers them when it is back.
 */
@NullMarked
package dev.weir.gateway.fallback.queue;

import org.jspecify.annotations.NullMarked;
