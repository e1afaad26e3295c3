/** One request and its response, apart from the protocol that carries them. */
@NullMarked
package dev.weir.gateway.http;

import org.jspecify.annotations.NullMarked;
