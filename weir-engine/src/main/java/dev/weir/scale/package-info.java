/**
 * What scales a limit's rate while it runs: a surge loosens it, a warm-up holds it back, and
 * learning has it follow a forecast.
 */
@NullMarked
package dev.weir.scale;

import org.jspecify.annotations.NullMarked;
