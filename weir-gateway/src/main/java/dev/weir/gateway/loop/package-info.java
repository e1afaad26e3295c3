/** Event loops: the transport under them, their time and their deadlines. */
@NullMarked
package dev.weir.gateway.loop;

import org.jspecify.annotations.NullMarked;
