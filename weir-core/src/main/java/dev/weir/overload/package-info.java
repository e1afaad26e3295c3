/** Overload control: how many calls a backend is given at once, and which. */
@NullMarked
package dev.weir.overload;

import org.jspecify.annotations.NullMarked;
