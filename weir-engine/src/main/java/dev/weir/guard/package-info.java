/**
 * Guards calls in this process by the routes of a policy file: load a {@link dev.weir.guard.Weir},
 * and ask it for a {@link dev.weir.guard.Guard}. Both are safe for any thread, virtual ones
 * included.
 */
@NullMarked
package dev.weir.guard;

import org.jspecify.annotations.NullMarked;
