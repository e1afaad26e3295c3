/** Reports as one HTML file with charts, which needs no script and no network. */
@NullMarked
package dev.weir.chart;

import org.jspecify.annotations.NullMarked;
