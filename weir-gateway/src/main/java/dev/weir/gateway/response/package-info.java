/** What Weir tells a caller itself: refusals, fixed answers and rate limit headers. */
@NullMarked
package dev.weir.gateway.response;

import org.jspecify.annotations.NullMarked;
