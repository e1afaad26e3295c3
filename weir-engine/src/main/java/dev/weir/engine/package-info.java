/** Compiles each policy, and hands the live state of one to the next. */
@NullMarked
package dev.weir.engine;

import org.jspecify.annotations.NullMarked;
