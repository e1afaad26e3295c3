/** Forecasts of a series, and back-tests that show how far to trust them. */
@NullMarked
package dev.weir.forecast;

import org.jspecify.annotations.NullMarked;
