/**
 * The way to Redis: finding its primaries, running scripts there, and knowing when it is away.
 *
 * <p>Lettuce gives one plain connection to each server. Reconnecting and routing are done here,
 * because a charge must never be sent twice and each server needs a breaker of its own. All state
 * belongs to the one I/O thread, except what is volatile.
 */
@NullMarked
package dev.weir.redis.link;

import org.jspecify.annotations.NullMarked;
