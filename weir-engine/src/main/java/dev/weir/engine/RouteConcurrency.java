package dev.weir.engine;

import dev.weir.identity.LimitKeyResolver;
import dev.weir.overload.BaselineLatency;
import dev.weir.overload.ConcurrencyGate;

/**
 * One route's way into an upstream that has a {@code concurrency}.
 *
 * @param callers tells clients apart, for fairness
 */
record RouteConcurrency(ConcurrencyGate gate, BaselineLatency baseline, LimitKeyResolver callers) {}
