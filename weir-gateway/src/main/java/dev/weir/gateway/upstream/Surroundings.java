package dev.weir.gateway.upstream;

import dev.weir.event.Events;
import dev.weir.gateway.loop.Loops;
import dev.weir.time.Clock;

/**
 * What every upstream works with.
 *
 * @param traffic the loops that requests run on
 * @param chores NIO loops away from the traffic, for health checks and name lookups
 */
record Surroundings(Loops traffic, Loops chores, Stagger stagger, Clock clock, Events events) {}
