/** The shared store that a policy names: its lifetime, and how every node names keys in it. */
@NullMarked
package dev.weir.engine.store;

import org.jspecify.annotations.NullMarked;
