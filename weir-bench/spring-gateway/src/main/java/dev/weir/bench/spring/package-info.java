/** Spring Cloud Gateway, as a peer for the benchmark. */
@NullMarked
package dev.weir.bench.spring;

import org.jspecify.annotations.NullMarked;
