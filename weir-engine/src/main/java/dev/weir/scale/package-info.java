/** What multiplies a limit's rate while it runs, and the simplest such scale: a warm-up. */
@NullMarked
package dev.weir.scale;

import org.jspecify.annotations.NullMarked;
