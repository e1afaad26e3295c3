/** Clocks. Everything else takes the time as a parameter. */
@NullMarked
package dev.weir.time;

import org.jspecify.annotations.NullMarked;
