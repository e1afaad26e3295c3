/** Listening ports, and the clients' connections that they accept. */
@NullMarked
package dev.weir.gateway.listen;

import org.jspecify.annotations.NullMarked;
