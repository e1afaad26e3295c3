/** Serves the dashboard, whose files lie among this package's resources. */
@NullMarked
package dev.weir.gateway.dashboard;

import org.jspecify.annotations.NullMarked;
