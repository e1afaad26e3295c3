/** A seeded simulator of overload, which runs the real engine on a fake clock beside its peers. */
@NullMarked
package dev.weir.bench.overload;

import org.jspecify.annotations.NullMarked;
