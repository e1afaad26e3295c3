package dev.weir.gateway.proxy;

import dev.weir.gateway.cache.ResponseCache;
import dev.weir.gateway.cache.RouteCaches;
import dev.weir.gateway.fallback.queue.QueueRegistry;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.pipeline.ConfiguredFilter;
import dev.weir.gateway.telemetry.Telemetry;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.policy.PluginFilterSettings;
import java.util.Map;

/** The live state that a policy is compiled against, prepared for that policy. */
public record GatewayLiveState(
    Map<String, ServerGroup> upstreams,
    ResponseCache cache,
    RouteCaches routeCaches,
    QueueRegistry queues,
    Map<PluginFilterSettings, ConfiguredFilter> plugins,
    GatewayMeters meters,
    Telemetry telemetry) {}
