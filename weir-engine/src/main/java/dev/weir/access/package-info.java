/** Decides who may use a route: credentials, addresses, and the files that list them. */
@NullMarked
package dev.weir.access;

import org.jspecify.annotations.NullMarked;
