/** How keys are described, once, for reading a tree, for the JSON Schema and for the reference. */
@NullMarked
package dev.weir.loader.schema;

import org.jspecify.annotations.NullMarked;
