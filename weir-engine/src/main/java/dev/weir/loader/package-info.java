/**
 * Reads a YAML file, checks it, and builds the {@link dev.weir.policy.Policy} that it describes.
 */
@NullMarked
package dev.weir.loader;

import org.jspecify.annotations.NullMarked;
