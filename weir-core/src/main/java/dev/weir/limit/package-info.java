/** Limit arithmetic, and the tables that hold each key's state. */
@NullMarked
package dev.weir.limit;

import org.jspecify.annotations.NullMarked;
