package dev.weir.gateway.upstream;

import dev.weir.event.EventBus;
import dev.weir.gateway.transport.WorkerLoopGroup;
import dev.weir.time.Clock;

/**
 * What every upstream works with.
 *
 * @param traffic the loops that requests run on
 * @param chores NIO loops away from the traffic, for health checks and name lookups
 */
record UpstreamDependencies(
    WorkerLoopGroup traffic,
    WorkerLoopGroup chores,
    HealthCheckStagger stagger,
    Clock clock,
    EventBus events) {}
