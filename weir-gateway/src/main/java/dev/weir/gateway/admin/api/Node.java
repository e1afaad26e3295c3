package dev.weir.gateway.admin.api;

import dev.weir.abuse.Flags;
import dev.weir.engine.Plan;
import dev.weir.event.Events;
import dev.weir.gateway.admin.PolicyStatus;
import dev.weir.gateway.metrics.Meters;
import dev.weir.gateway.override.Overrides;
import dev.weir.gateway.upstream.ServerGroup;
import dev.weir.share.SharedStore;
import dev.weir.time.Clock;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The parts of a running gateway that the API looks at. No supplier blocks. */
public record Node(
    Clock clock,
    Meters meters,
    Overrides overrides,
    Events events,
    Flags flags,
    Supplier<Plan> plan,
    Supplier<Map<String, ServerGroup>> upstreams,
    Supplier<@Nullable SharedStore> store,
    Supplier<PolicyStatus> policyStatus,
    BooleanSupplier ready) {}
