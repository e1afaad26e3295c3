/** The engine inside an application: what stands behind the guard and the Spring starter. */
@NullMarked
package dev.weir.guard.live;

import org.jspecify.annotations.NullMarked;
