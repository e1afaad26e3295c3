/** The budget that keeps retries from multiplying an outage. */
@NullMarked
package dev.weir.retry;

import org.jspecify.annotations.NullMarked;
