/** The admin port: health, readiness and metrics. */
@NullMarked
package dev.weir.gateway.admin;

import org.jspecify.annotations.NullMarked;
