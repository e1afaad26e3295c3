/** What Weir tells a client itself: refusals, fixed responses and rate limit headers. */
@NullMarked
package dev.weir.gateway.response;

import org.jspecify.annotations.NullMarked;
