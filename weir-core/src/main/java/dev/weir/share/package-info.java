/** Sharing limits across a fleet: what a shared store offers, and the layers over one. */
@NullMarked
package dev.weir.share;

import org.jspecify.annotations.NullMarked;
