/** The files in {@code state_dir}, through which limits of a day or more outlive a restart. */
@NullMarked
package dev.weir.state;

import org.jspecify.annotations.NullMarked;
