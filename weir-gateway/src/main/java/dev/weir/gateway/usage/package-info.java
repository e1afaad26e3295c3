/** Reads what a call cost from its response, as that streams past. */
@NullMarked
package dev.weir.gateway.usage;

import org.jspecify.annotations.NullMarked;
