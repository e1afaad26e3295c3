/** What the gateway tells of its work: traces, the access log and the decision log. */
@NullMarked
package dev.weir.gateway.telemetry;

import org.jspecify.annotations.NullMarked;
