/** Keeps what clients hold within the memory and descriptors that the process has. */
@NullMarked
package dev.weir.gateway.budget;

import org.jspecify.annotations.NullMarked;
