/** Changes of state, for whoever keeps a record of them. */
@NullMarked
package dev.weir.event;

import org.jspecify.annotations.NullMarked;
