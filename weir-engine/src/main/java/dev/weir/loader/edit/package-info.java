/** Showing a policy's text to someone who may not know its secrets, and taking it back changed. */
@NullMarked
package dev.weir.loader.edit;

import org.jspecify.annotations.NullMarked;
