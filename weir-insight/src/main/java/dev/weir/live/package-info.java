/** What a running engine learns from its own traffic. */
@NullMarked
package dev.weir.live;

import org.jspecify.annotations.NullMarked;
