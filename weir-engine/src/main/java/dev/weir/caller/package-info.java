/** Who is calling, and under what key a limit counts them. */
@NullMarked
package dev.weir.caller;

import org.jspecify.annotations.NullMarked;
