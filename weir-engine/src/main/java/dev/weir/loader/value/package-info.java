/** The kinds of single value that keys take: rates, durations, addresses and the like. */
@NullMarked
package dev.weir.loader.value;

import org.jspecify.annotations.NullMarked;
