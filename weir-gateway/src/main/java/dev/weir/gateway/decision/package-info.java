/** The decision service: responses to proxies that ask whether a request may pass. */
@NullMarked
package dev.weir.gateway.decision;

import org.jspecify.annotations.NullMarked;
