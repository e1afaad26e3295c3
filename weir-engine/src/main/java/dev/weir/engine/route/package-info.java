/** Compiled routes with their live state: breakers, concurrency gates and usual latency. */
@NullMarked
package dev.weir.engine.route;

import org.jspecify.annotations.NullMarked;
