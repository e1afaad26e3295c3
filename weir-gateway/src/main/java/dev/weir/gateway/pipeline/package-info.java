/**
 * How filters are bound to routes, and how those of plugins are kept from harming other requests.
 */
@NullMarked
package dev.weir.gateway.pipeline;

import org.jspecify.annotations.NullMarked;
