/** The policy as written: immutable records, with defaults filled in. */
@NullMarked
package dev.weir.policy;

import org.jspecify.annotations.NullMarked;
