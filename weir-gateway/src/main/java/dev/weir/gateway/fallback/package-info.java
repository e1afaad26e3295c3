/** What responds in an upstream's place. */
@NullMarked
package dev.weir.gateway.fallback;

import org.jspecify.annotations.NullMarked;
