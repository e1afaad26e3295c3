/** HTTP/2 on Netty's codec, to clients and to servers: many streams on one connection. */
@NullMarked
package dev.weir.gateway.http2;

import org.jspecify.annotations.NullMarked;
