/** Loosens a limit while many clients arrive at once and the upstream is healthy. */
@NullMarked
package dev.weir.scale.surge;

import org.jspecify.annotations.NullMarked;
