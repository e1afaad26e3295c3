/** Small JSON values, read and written whole. */
@NullMarked
package dev.weir.json;

import org.jspecify.annotations.NullMarked;
