/** Logging that a client cannot turn into a flood. */
@NullMarked
package dev.weir.gateway.logging;

import org.jspecify.annotations.NullMarked;
