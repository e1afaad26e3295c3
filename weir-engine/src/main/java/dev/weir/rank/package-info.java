/** The most frequent of many things, in bounded memory. */
@NullMarked
package dev.weir.rank;

import org.jspecify.annotations.NullMarked;
