/** Counters that each loop keeps for itself, and their Prometheus page. */
@NullMarked
package dev.weir.gateway.metrics;

import org.jspecify.annotations.NullMarked;
