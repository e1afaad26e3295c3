/** One ticket for each request: route, identify, charge the limits, ask the breaker. */
@NullMarked
package dev.weir.engine;

import org.jspecify.annotations.NullMarked;
