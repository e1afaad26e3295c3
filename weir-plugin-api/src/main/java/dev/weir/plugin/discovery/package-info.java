/** Where an upstream's servers come from, when its policy does not list them. */
@NullMarked
package dev.weir.plugin.discovery;

import org.jspecify.annotations.NullMarked;
