/** What scales a limit's rate while it runs: a surge loosens it, and a warm-up holds it back. */
@NullMarked
package dev.weir.scale;

import org.jspecify.annotations.NullMarked;
