/** What the gateway learns of callers from outside its policy: a database's clients, and tokens. */
@NullMarked
package dev.weir.gateway.clients;

import org.jspecify.annotations.NullMarked;
