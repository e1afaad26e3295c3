/**
 * The way to Redis: finding its primaries, running scripts there, and knowing when it is
 * unavailable.
 *
 * <p>It speaks through Netty's codec and no client library, because a charge must never be sent
 * twice, each server needs a breaker of its own, and a gateway makes its calls from its own event
 * loops. All state belongs to the client's one loop, except where a class says otherwise.
 */
@NullMarked
package dev.weir.redis.client;

import org.jspecify.annotations.NullMarked;
