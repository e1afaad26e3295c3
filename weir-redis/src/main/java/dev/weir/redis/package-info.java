/**
 * The shared store on Redis. A {@code RedisSingleSlotCharge} turns a request's charges into
 * operations, an {@code RedisScriptBatcher} gathers operations into a {@code RedisScriptBatch}, and
 * one script decides each batch.
 */
@NullMarked
package dev.weir.redis;

import org.jspecify.annotations.NullMarked;
