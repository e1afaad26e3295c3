/** The content codings that Weir can read. */
@NullMarked
package dev.weir.gateway.coding;

import org.jspecify.annotations.NullMarked;
