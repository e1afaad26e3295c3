/** Who is flagged as abusive, and the requests that a detector evaluates them by. */
@NullMarked
package dev.weir.abuse;

import org.jspecify.annotations.NullMarked;
