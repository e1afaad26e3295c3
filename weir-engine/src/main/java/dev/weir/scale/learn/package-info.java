/** Records a limit's use over time, and has its rate follow a forecast of that. */
@NullMarked
package dev.weir.scale.learn;

import org.jspecify.annotations.NullMarked;
