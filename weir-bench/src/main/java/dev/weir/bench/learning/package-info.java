/** The live loop beside fixed policies, on generated traffic that follows a real series. */
@NullMarked
package dev.weir.bench.learning;

import org.jspecify.annotations.NullMarked;
