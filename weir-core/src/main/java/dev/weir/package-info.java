/**
 * Weir's protection for code in this process: {@link dev.weir.RateLimiter}, {@link
 * dev.weir.CircuitBreaker}, {@link dev.weir.ConcurrencyLimiter} and {@link dev.weir.RetryBudget}.
 *
 * <p>Each is safe for any thread, virtual ones included, and starts no thread of its own. Each
 * takes a {@link dev.weir.time.FakeClock} in tests. No argument may be null.
 *
 * <p>A future that is not complete when it is returned completes in the common fork-join pool or,
 * under a fake clock, in the thread that ends its wait. Cancel that very future, not a stage that
 * depends on it, to give up the wait.
 */
@NullMarked
package dev.weir;

import org.jspecify.annotations.NullMarked;
