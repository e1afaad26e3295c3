package dev.weir.engine.route;

import dev.weir.identity.LimitKeyResolver;
import dev.weir.overload.BaselineLatency;
import dev.weir.overload.ConcurrencyGate;

/**
 * One route's way into an upstream that has a {@code concurrency}.
 *
 * @param clientKeys tells clients apart, for fairness
 */
public record RouteConcurrencyGate(
    ConcurrencyGate gate, BaselineLatency baseline, LimitKeyResolver clientKeys) {}
