/** Who is calling, and under what key a limit counts them. */
@NullMarked
package dev.weir.identity;

import org.jspecify.annotations.NullMarked;
