/** What the engine may ask about a request, whichever server or log it came from. */
@NullMarked
package dev.weir.request;

import org.jspecify.annotations.NullMarked;
