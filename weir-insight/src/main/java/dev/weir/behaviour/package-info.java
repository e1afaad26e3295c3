/** How clients behave, and which of them stand out: in a whole log, or as requests arrive. */
@NullMarked
package dev.weir.behaviour;

import org.jspecify.annotations.NullMarked;
