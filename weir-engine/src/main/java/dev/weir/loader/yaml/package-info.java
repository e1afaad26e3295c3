/** From a file's text to a tree that knows its places, with merges and the environment applied. */
@NullMarked
package dev.weir.loader.yaml;

import org.jspecify.annotations.NullMarked;
