/** What the gateway learns of clients from outside its policy: a table of them, and tokens. */
@NullMarked
package dev.weir.gateway.clients;

import org.jspecify.annotations.NullMarked;
