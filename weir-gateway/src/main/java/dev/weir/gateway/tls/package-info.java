/** TLS to clients and to servers, from certificate files that are followed as they change. */
@NullMarked
package dev.weir.gateway.tls;

import org.jspecify.annotations.NullMarked;
