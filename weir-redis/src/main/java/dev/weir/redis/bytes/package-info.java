/** Shared bytes in Redis, which the {@code cache} fallback keeps its entries in. */
@NullMarked
package dev.weir.redis.bytes;

import org.jspecify.annotations.NullMarked;
