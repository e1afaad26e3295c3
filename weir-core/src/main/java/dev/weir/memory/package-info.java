/** The share of the heap that clients may fill. */
@NullMarked
package dev.weir.memory;

import org.jspecify.annotations.NullMarked;
