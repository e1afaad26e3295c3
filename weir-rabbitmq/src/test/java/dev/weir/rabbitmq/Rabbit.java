package dev.weir.rabbitmq;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.weir.gateway.kit.Authority;
import dev.weir.testkit.Ports;
import dev.weir.testkit.RabbitServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeoutException;

/** The broker that a JVM's tests share, with TLS and a client. */
final class Rabbit extends RabbitServer {
  private static Rabbit shared;

  private final Authority authority;
  private final int tlsPort;

  /** What a test does on a channel of its own. */
  interface Call<T> {
    T on(Channel channel) throws Exception;
  }

  private Rabbit(Path folder, Authority authority, int tlsPort) throws IOException {
    super(folder, tlsSettings(authority.issue("localhost"), tlsPort));
    this.authority = authority;
    this.tlsPort = tlsPort;
  }

  /** The one broker of this JVM, running. Tests keep apart by the names of their queues. */
  static synchronized Rabbit shared() {
    try {
      if (shared == null) {
        Path folder = Files.createTempDirectory("weir-rabbit");
        shared = new Rabbit(folder, new Authority(folder), Ports.free());
      }
      shared.start();
      return shared;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Its certificate comes from {@link #authority} and names only {@code localhost}. */
  String tlsUrl(String host) {
    return "amqps://weir:" + PASSWORD + "@" + host + ":" + tlsPort;
  }

  Authority authority() {
    return authority;
  }

  <T> T call(Call<T> call) {
    try (Connection connection = connect()) {
      return call.on(connection.createChannel());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  /** How many messages are ready, which leaves out those that a consumer holds. */
  long ready(String queue) {
    return call(channel -> channel.messageCount(queue));
  }

  private Connection connect() throws IOException, TimeoutException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port());
    factory.setUsername("weir");
    factory.setPassword(PASSWORD);
    factory.setAutomaticRecoveryEnabled(false);
    return factory.newConnection();
  }

  private static String tlsSettings(Authority.Leaf leaf, int port) {
    return """
    listeners.ssl.1 = 127.0.0.1:%d
    ssl_options.certfile = %s
    ssl_options.keyfile = %s
    """
        .formatted(port, leaf.cert(), leaf.key());
  }
}
