package dev.weir.gateway.upstream;

import dev.weir.event.EventBus;
import dev.weir.gateway.transport.WorkerEventLoopGroup;
import dev.weir.time.Clock;

/**
 * What every upstream works with.
 *
 * @param traffic the loops that requests run on
 * @param chores NIO loops away from the traffic, for health checks and name lookups
 */
record UpstreamDependencies(
    WorkerEventLoopGroup traffic,
    WorkerEventLoopGroup chores,
    HealthCheckStagger stagger,
    Clock clock,
    EventBus events) {}
