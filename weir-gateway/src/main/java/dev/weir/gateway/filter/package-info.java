/** The built-in filters, which run in the same phases as those of plugins. */
@NullMarked
package dev.weir.gateway.filter;

import org.jspecify.annotations.NullMarked;
