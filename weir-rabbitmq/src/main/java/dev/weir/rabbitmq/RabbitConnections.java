package dev.weir.rabbitmq;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import dev.weir.plugin.queue.QueueConnection;
import java.io.IOException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** How the AMQP client is set up. */
final class RabbitConnections {
  private static final int CONNECT_MILLIS = 5_000;
  private static final int CALL_MILLIS = 10_000;
  private static final int HEARTBEAT_SECONDS = 10;

  private RabbitConnections() {}

  static QueueConnection open(String url, String label) throws IOException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setAutomaticRecoveryEnabled(false);
    factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
    factory.setConnectionTimeout(CONNECT_MILLIS);
    factory.setChannelRpcTimeout(CALL_MILLIS);
    factory.setThreadFactory(RabbitConnections::daemon);
    // Without it, closing waits for a flush that a broker which has stopped reading never takes.
    // Its thread ends with its task, so it needs no shutdown.
    factory.setShutdownExecutor(
        new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            0,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            RabbitConnections::daemon));
    // A message that could not be read would stay first in the queue for ever.
    factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
    factory.setExceptionHandler(
        new ForgivingExceptionHandler() {
          @Override
          public void handleUnexpectedConnectionDriverException(Connection lost, Throwable e) {
            // The next call meets the same fault, and it is reported from there.
          }
        });
    BrokerUrl.configure(factory, url);
    return new RabbitConnection(
        RabbitErrorTranslator.described(() -> factory.newConnection(label)));
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "weir-rabbitmq");
    thread.setDaemon(true);
    return thread;
  }
}
