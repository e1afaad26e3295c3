/** A source of named clients, such as a database. */
@NullMarked
package dev.weir.plugin.clients;

import org.jspecify.annotations.NullMarked;
