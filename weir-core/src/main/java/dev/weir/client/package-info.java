/** {@link dev.weir.client.PoliteClient}: an HTTP client that keeps within a server's limits. */
@NullMarked
package dev.weir.client;

import org.jspecify.annotations.NullMarked;
