/** Runs a filter in a unit test. Start at {@link dev.weir.plugin.test.FilterTester}. */
@NullMarked
package dev.weir.plugin.test;

import org.jspecify.annotations.NullMarked;
