/**
 * The shared store on Redis. A {@code Decision} turns a request's charges into lines, an {@code
 * Outbox} gathers lines into a {@code Batch}, and one script decides each batch.
 */
@NullMarked
package dev.weir.redis;

import org.jspecify.annotations.NullMarked;
