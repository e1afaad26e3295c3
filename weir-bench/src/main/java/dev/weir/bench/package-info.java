/** The side-by-side benchmark. {@link dev.weir.bench.BenchRow} lists what it compares. */
@NullMarked
package dev.weir.bench;

import org.jspecify.annotations.NullMarked;
