/** A durable queue for writes, on RabbitMQ. */
@NullMarked
package dev.weir.rabbitmq;

import org.jspecify.annotations.NullMarked;
