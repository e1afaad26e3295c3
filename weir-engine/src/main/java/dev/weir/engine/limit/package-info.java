/** Compiled limits with their counters, and what a request is charged under them. */
@NullMarked
package dev.weir.engine.limit;

import org.jspecify.annotations.NullMarked;
