package dev.weir.gateway.fallback.queue;

import dev.weir.loader.section.InstalledProviders;
import dev.weir.plugin.queue.QueueBroker;
import dev.weir.plugin.queue.QueueConnection;
import dev.weir.policy.Fallback;
import dev.weir.policy.Redactor;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A thread that keeps one connection to a broker, and starts its work afresh after any fault. */
final class BrokerWorker {
  /** The longest wait for a broker to confirm a message or let a connection close. */
  static final int TIMEOUT_MILLIS = 5_000;

  private static final Logger LOG = LoggerFactory.getLogger(BrokerWorker.class);

  private static final long FIRST_RETRY_MILLIS = 100;
  private static final long LAST_RETRY_MILLIS = 2_000;

  /** A connection that lasts so long resets the back-off. */
  private static final long STABLE_NANOS = TimeUnit.SECONDS.toNanos(10);

  interface ConnectionTask {
    /** Calls {@link BrokerWorker#ready} once set up, and returns when the worker is stopping. */
    void run(QueueConnection connection, BrokerWorker worker)
        throws IOException, InterruptedException, TimeoutException;

    /** There is no connection now. */
    default void lost() {}
  }

  private final String url;
  private final Redactor redactor;
  private final Redactor nameRedactor;
  private final String name;
  private final String job;
  private final ConnectionTask task;

  private final CountDownLatch stopping = new CountDownLatch(1);
  private final CountDownLatch stopped = new CountDownLatch(1);
  private volatile boolean connected;
  private @Nullable QueueBroker broker;
  private String lastFailure = "";
  private long retryMillis = FIRST_RETRY_MILLIS;

  private BrokerWorker(Fallback.Queue queue, String job, ConnectionTask task) {
    this.url = queue.amqp();
    this.redactor = queue.redactor();
    this.name = queue.shownName();
    this.nameRedactor =
        new Redactor(
            Stream.of("", ".dead", ParkedQueue.SUFFIX)
                .collect(Collectors.toMap(end -> queue.name() + end, end -> name + end)));
    this.job = job;
    this.task = task;
  }

  static BrokerWorker start(Fallback.Queue queue, String job, ConnectionTask task) {
    BrokerWorker worker = new BrokerWorker(queue, job, task);
    new DefaultThreadFactory("weir-queue", true).newThread(worker::keepConnected).start();
    return worker;
  }

  void ready() {
    if (!lastFailure.isEmpty()) {
      LOG.info("queue {}: {} has its broker again", name, job);
    }
    lastFailure = "";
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
      if (!stopped.await(TIMEOUT_MILLIS, TimeUnit.MILLISECONDS)) {
        LOG.warn("queue {}: {} did not close its connection in time", name, job);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void keepConnected() {

    try {
      do {
        long start = System.nanoTime();
        connectAndWork();
        boolean lasted = System.nanoTime() - start > STABLE_NANOS;
        retryMillis = lasted ? FIRST_RETRY_MILLIS : Math.min(2 * retryMillis, LAST_RETRY_MILLIS);
      } while (!stopping.await(retryMillis, TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {

      stopped.countDown();
    }
  }

  private void connectAndWork() throws InterruptedException {
    QueueConnection connection = null;
    try {
      if (broker == null) {
        broker = InstalledProviders.require(QueueBroker.class, url);
      }
      connection = broker.connect(url, "weir " + job + " " + name);
      task.run(connection, this);
    } catch (IOException | TimeoutException | RuntimeException | LinkageError e) {
      String cause = describe(e);
      if (!cause.equals(lastFailure) && !isStopping()) {
        LOG.warn("queue {}: {} is without its broker, and keeps trying: {}", name, job, cause);
      }
      lastFailure = cause;
    } finally {
      task.lost();
      if (connection != null) {
        close(connection);
      }
    }
  }

  private void close(QueueConnection connection) {
    try {
      connection.close();
    } catch (RuntimeException e) {
      LOG.warn("queue {}: {} could not close its connection: {}", name, job, describe(e));
    }
  }

  /** The cause, without the URL, its password, or anything from the environment. */
  private String describe(Throwable fault) {
    String cause = Objects.toString(fault.getMessage(), fault.getClass().getSimpleName());
    cause = cause.replace(url, "its URL").replaceAll("://[^/@\\s]*@", "://...@");
    return redactor.over(nameRedactor.over(cause));
  }
}
