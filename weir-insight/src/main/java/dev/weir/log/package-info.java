/** Access logs, read as requests in time order and in bounded memory. */
@NullMarked
package dev.weir.log;

import org.jspecify.annotations.NullMarked;
