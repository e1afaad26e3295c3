/** A durable queue for the writes that an upstream cannot take, such as RabbitMQ. */
@NullMarked
package dev.weir.plugin.queue;

import org.jspecify.annotations.NullMarked;
