/** The kinds of single value that keys take: rates, durations, addresses and the like. */
@NullMarked
package dev.weir.policy.value;

import org.jspecify.annotations.NullMarked;
