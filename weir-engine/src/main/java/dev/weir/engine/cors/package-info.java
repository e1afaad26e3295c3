/**
 * The admission of CORS preflights, which the proxy, replay, explain and the starter must agree on.
 */
@NullMarked
package dev.weir.engine.cors;

import org.jspecify.annotations.NullMarked;
