/** What a request would meet, in words, for the command and the admin port alike. */
@NullMarked
package dev.weir.explain;

import org.jspecify.annotations.NullMarked;
