/** The model of a policy: immutable records with their defaults filled in. */
@NullMarked
package dev.weir.policy;

import org.jspecify.annotations.NullMarked;
