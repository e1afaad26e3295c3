/** The policy as written: immutable records with defaults filled in, and their loader. */
@NullMarked
package dev.weir.policy;

import org.jspecify.annotations.NullMarked;
