/** Which route a request meets, whether it satisfies conditions, and whose address it bears. */
@NullMarked
package dev.weir.route;

import org.jspecify.annotations.NullMarked;
