/** The library beside its peers. Every call is granted, and a refusal fails the run. */
@NullMarked
package dev.weir.bench.library;

import org.jspecify.annotations.NullMarked;
