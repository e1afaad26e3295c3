/** The report on the clients that stand out in logs. */
@NullMarked
package dev.weir.anomalies;

import org.jspecify.annotations.NullMarked;
