/**
 * One ticket for each request: route, identify, charge the limits, ask the breaker, take a slot.
 */
@NullMarked
package dev.weir.engine.admission;

import org.jspecify.annotations.NullMarked;
