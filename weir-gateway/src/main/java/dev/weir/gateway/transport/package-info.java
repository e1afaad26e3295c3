/** Event loops: the transport under them, their time and their deadlines. */
@NullMarked
package dev.weir.gateway.transport;

import org.jspecify.annotations.NullMarked;
