/** Where a request's steps and timers run: an event loop, or simulated time. */
@NullMarked
package dev.weir.schedule;

import org.jspecify.annotations.NullMarked;
