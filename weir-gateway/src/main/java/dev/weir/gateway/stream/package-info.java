/** One request and its answer, apart from the protocol that carries them. */
@NullMarked
package dev.weir.gateway.stream;

import org.jspecify.annotations.NullMarked;
