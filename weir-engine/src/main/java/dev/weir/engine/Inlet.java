package dev.weir.engine;

import dev.weir.caller.KeyReader;
import dev.weir.overload.Baseline;
import dev.weir.overload.Gate;

/**
 * One route's way into an upstream that has a {@code concurrency}.
 *
 * @param callers tells clients apart, for fairness
 */
record Inlet(Gate gate, Baseline baseline, KeyReader callers) {}
