package dev.weir.gateway.admin.api;

import dev.weir.abuse.AbuseFlags;
import dev.weir.engine.CompiledPolicy;
import dev.weir.event.EventBus;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.gateway.cache.ResponseCache;
import dev.weir.gateway.metrics.GatewayMeters;
import dev.weir.gateway.override.OverrideRegistry;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.share.SharedStore;
import dev.weir.time.Clock;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parts of a running gateway that the API looks at. No supplier blocks. */
public record AdminGatewayState(
    Clock clock,
    GatewayMeters meters,
    OverrideRegistry overrides,
    EventBus events,
    AbuseFlags flags,
    ResponseCache cache,
    Supplier<CompiledPolicy> compiledPolicy,
    Supplier<Map<String, ServerGroup>> upstreams,
    Supplier<@Nullable SharedStore> store,
    Supplier<PolicyStatus> policyStatus,
    BooleanSupplier ready) {}
