/** What the engine may ask about a request, whichever door it came through. */
@NullMarked
package dev.weir.request;

import org.jspecify.annotations.NullMarked;
