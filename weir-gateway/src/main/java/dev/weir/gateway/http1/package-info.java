/** HTTP/1.1 on both sides: keep-alive, pipelining and framing. Netty's decoders do the parsing. */
@NullMarked
package dev.weir.gateway.http1;

import org.jspecify.annotations.NullMarked;
