/**
 * The shared store on Redis. A {@code SingleSlotCharge} turns a request's charges into operations,
 * an {@code ScriptBatcher} gathers operations into a {@code ScriptBatch}, and one script decides
 * each batch.
 */
@NullMarked
package dev.weir.redis;

import org.jspecify.annotations.NullMarked;
