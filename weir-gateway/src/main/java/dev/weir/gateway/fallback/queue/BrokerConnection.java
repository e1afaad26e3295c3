package dev.weir.gateway.fallback.queue;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import dev.weir.policy.Fallback;
import dev.weir.policy.Redactor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that keeps one connection to a broker, and starts its work afresh after any fault. */
final class BrokerConnection {
  /** The longest wait for a broker to connect, answer or confirm. */
  static final int PATIENCE_MILLIS = 5_000;

  private static final Logger LOG = LoggerFactory.getLogger(BrokerConnection.class);
  private static final int HEARTBEAT_SECONDS = 10;
  private static final long FIRST_RETRY_MILLIS = 100;
  private static final long LAST_RETRY_MILLIS = 2_000;

  interface Work {
    /** Calls {@link BrokerConnection#ready} once set up, and returns when the link is stopping. */
    void run(Connection connection, BrokerConnection link)
        throws IOException, InterruptedException, TimeoutException;

    /** There is no connection now. */
    default void lost() {}
  }

  private final String url;
  private final Redactor veil;
  private final Redactor nameVeil;
  private final String name;
  private final String job;
  private final Work work;
  private final ThreadFactory threads = new DefaultThreadFactory("weir-queue", true);
  private final CountDownLatch stopping = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile boolean connected;
  private String trouble = "";
  private long retryMillis = FIRST_RETRY_MILLIS;

  private BrokerConnection(Fallback.Queue queue, String job, Work work) {
    this.url = queue.amqp();
    this.veil = queue.redactor();
    this.name = queue.shownName();
    this.nameVeil =
        new Redactor(
            Stream.of("", ".dead", ParkedQueue.SUFFIX)
                .collect(Collectors.toMap(end -> queue.name() + end, end -> name + end)));
    this.job = job;
    this.work = work;
  }

  static BrokerConnection start(Fallback.Queue queue, String job, Work work) {
    BrokerConnection link = new BrokerConnection(queue, job, work);
    link.threads.newThread(link::keepConnected).start();
    return link;
  }

  void ready() {
    if (!trouble.isEmpty()) {
      LOG.info("queue {}: {} has its broker again", name, job);
    }
    trouble = "";
    connected = true;
  }

  boolean hasConnected() {
    return connected;
  }

  boolean isStopping() {
    return stopping.getCount() == 0;
  }

  void stop() {
    stopping.countDown();
  }

  void awaitStop() {
    try {
      if (!stopped.await(PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
        LOG.warn("queue {}: the broker did not see {} off in time", name, job);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void keepConnected() {
    ExecutorService closer = Executors.newCachedThreadPool(threads);
    try {
      do {
        long start = System.nanoTime();
        connectAndWork(closer);
        boolean lasted = System.nanoTime() - start > TimeUnit.SECONDS.toNanos(HEARTBEAT_SECONDS);
        retryMillis = lasted ? FIRST_RETRY_MILLIS : Math.min(2 * retryMillis, LAST_RETRY_MILLIS);
      } while (!stopping.await(retryMillis, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      closer.shutdown();
      stopped.countDown();
    }
  }

  private void connectAndWork(ExecutorService closer) throws InterruptedException {
    Connection connection = null;
    try {
      connection = factory(closer).newConnection("weir " + job + " " + name);
      work.run(connection, this);
    } catch (IOException | TimeoutException | RuntimeException e) {
      String cause = veil.over(nameVeil.over(describe(e)));
      if (!cause.equals(trouble) && !isStopping()) {
        LOG.warn("queue {}: {} is without its broker, and keeps trying: {}", name, job, cause);
      }
      trouble = cause;
    } finally {
      work.lost();
      if (connection != null) {
        connection.abort(1_000);
      }
    }
  }

  private ConnectionFactory factory(ExecutorService closer) throws IOException {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setAutomaticRecoveryEnabled(false);
    factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
    factory.setConnectionTimeout(PATIENCE_MILLIS);
    factory.setChannelRpcTimeout(2 * PATIENCE_MILLIS);
    factory.setThreadFactory(threads);
    // Without it, closing waits for a flush that a broker which has stopped reading never takes.
    factory.setShutdownExecutor(closer);
    // A message that could not be read would stay first in the queue for ever.
    factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
    factory.setExceptionHandler(
        new ForgivingExceptionHandler() {
          @Override
          public void handleUnexpectedConnectionDriverException(Connection lost, Throwable e) {
            // The work meets the same fault, and it is reported from there.
          }
        });
    BrokerUrl.configure(factory, url);
    return factory;
  }

  private static String describe(Throwable fault) {
    Throwable root = fault;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String said =
        root instanceof ShutdownSignalException signal ? DurableQueue.replyText(signal) : "";
    if (!said.isEmpty()) {
      return said;
    }
    return root.getMessage() == null ? root.getClass().getSimpleName() : root.getMessage();
  }
}
