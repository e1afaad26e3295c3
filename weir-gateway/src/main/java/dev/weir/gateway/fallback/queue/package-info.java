/** Keeps writes in RabbitMQ while their upstream is away, and delivers them when it is back. */
@NullMarked
package dev.weir.gateway.fallback.queue;

import org.jspecify.annotations.NullMarked;
