/** Where a policy comes from, and how a changed one reaches the running gateway. */
@NullMarked
package dev.weir.gateway.source;

import org.jspecify.annotations.NullMarked;
