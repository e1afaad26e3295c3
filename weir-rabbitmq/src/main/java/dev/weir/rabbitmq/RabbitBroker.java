package dev.weir.rabbitmq;

import dev.weir.plugin.queue.QueueBroker;
import dev.weir.plugin.queue.QueueConnection;
import java.io.IOException;
import java.util.Set;

/** Connects to RabbitMQ. Nothing of the AMQP client is loaded until then. */
public final class RabbitBroker implements QueueBroker {
  @Override
  public Set<String> schemes() {
    return Set.of("amqp", "amqps");
  }

  @Override
  public QueueConnection connect(String url, String label) throws IOException {
    return RabbitConnections.open(url, label);
  }
}
