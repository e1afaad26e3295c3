package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.QueuedWriteDeliverer;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.logging.LogRateLimiter;
import dev.weir.plugin.queue.QueueConnection;
import dev.weir.plugin.queue.QueuedWrite;
import dev.weir.plugin.queue.ReceivedMessage;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers a queue for as long as one connection lasts, all on its worker's thread. A message is
 * acknowledged only once the upstream has accepted it or the broker has confirmed its copy.
 *
 * <p>Messages are fetched one at a time as {@link DeliveryPacer} allows. With a prefetch they would
 * sit here through an outage, out of other gateways' reach and against the broker's consumer
 * timeout.
 *
 * <p>A broker may drop a message that it has had back too often, and every lost connection gives
 * back all that are held here. So one that has been back once is published anew, which resets its
 * count, and has a {@linkplain QueueMessageBackups backup} until that is confirmed.
 */
final class QueueConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(QueueConsumer.class);
  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  /** Well within the broker's consumer timeout, which is 30 minutes by default. */
  private static final long LONGEST_HOLD = TimeUnit.MINUTES.toNanos(4);

  /** How often an outage is put to a fresh message, in case only the first meets it. */
  private static final long PROBE_EVERY = TimeUnit.SECONDS.toNanos(20);

  private static final int MAX_UNACKED = 2 * DeliveryPacer.MAX_IN_FLIGHT;

  /** Further messages that step aside go to the back of the queue. */
  private static final int MAX_DEFERRED = 8;

  /** A scan of the parked messages leaves the rest of the room to deliveries. */
  private static final int MAX_SCANNING = 32;

  private static final int MAX_BACKUPS = 2 * MAX_UNACKED;

  private interface MessageSettlement {
    void run() throws IOException;
  }

  private final String name;
  private final String shownName;
  private final String deadName;
  private final QueueConnection connection;
  private final ParkedQueue parked;
  private final BrokerQueue queue;
  private final LongSupplier nanos;
  private final BlockingQueue<MessageSettlement> completions = new LinkedBlockingQueue<>();
  private final List<UnackedMessage> held = new ArrayList<>();
  private final DeliveryPacer pace = new DeliveryPacer();
  private final DeliveryClassifier classifier = new DeliveryClassifier();
  private int inFlight;
  private long probeAt;
  private long restoreAt = Long.MIN_VALUE;
  private long quietUntil = Long.MIN_VALUE;
  private final LogRateLimiter orphanReports = new LogRateLimiter(1, Duration.ofMinutes(1));

  QueueConsumer(QueueConnection connection, BrokerQueue queue) throws IOException {
    this.queue = queue;
    nanos = queue.nanos;
    name = queue.settings().name();
    shownName = queue.shownName();
    parked = new ParkedQueue(connection, name, queue.parked);
    deadName = name + ".dead";
    this.connection = connection;
    connection.declare(name);
    connection.declare(deadName);
  }

  void run(BrokerWorker worker) throws IOException, InterruptedException {
    try {
      long wait = advance(nanos.getAsLong());
      worker.ready();
      while (!worker.isStopping()) {
        runCompletions(Math.min(wait, TICK));
        wait = worker.isStopping() ? 0 : advance(nanos.getAsLong());
      }
      long end = nanos.getAsLong() + 2 * SECOND;
      while (held.stream().anyMatch(message -> message.busy) && nanos.getAsLong() < end) {
        runCompletions(TICK);
      }
    } finally {
      queue.unacked.addAndGet(-held.size());
    }
  }

  private void runCompletions(long waitNanos) throws IOException, InterruptedException {
    MessageSettlement completion = completions.poll(waitNanos, TimeUnit.NANOSECONDS);
    for (; completion != null; completion = completions.poll()) {
      completion.run();
    }
  }

  /** Does the next thing that is due, and returns how long there is nothing more to do. */
  private long advance(long now) throws IOException {
    connection.checkOpen();
    scanParked(now);
    UnackedMessage next = null;
    // Those behind an overdue message go back with it, or they would overtake it.
    boolean overdue = false;
    for (UnackedMessage message : List.copyOf(held)) {
      if (message.busy || message.dueAt > now) {
        continue;
      }
      if (message.reason != null) {
        connection.declare(deadName);
        move(message);
      } else if (message.wasParked || lacksRoute(message)) {
        move(message);
      } else if (overdue || now - message.takenAt > LONGEST_HOLD) {
        overdue = true;
        giveBack(message);
      } else if (next == null) {
        next = message;
      }
    }
    if (now >= restoreAt) {
      restoreAt = now + SECOND;
      queue.backups.restore(held);
    }
    long delay = pace.delay(queue.settings().pace(), inFlight, now);
    if (delay > 0) {
      return delay;
    }
    if (next == null || (pace.isOutage() && now >= probeAt)) {
      UnackedMessage fresh = fetch(now);
      if (fresh != null && (lacksRoute(fresh) || (fresh.received.mayBeDropped() && queue.isUp()))) {
        move(fresh);
        return 0;
      }
      if (fresh != null) {
        probeAt = now + PROBE_EVERY;
        next = fresh;
      }
    }
    if (next == null) {
      return TICK;
    }
    send(next, now);
    return 0;
  }

  private boolean lacksRoute(UnackedMessage message) {
    return message.route != null && !queue.routes().contains(message.route);
  }

  private void scanParked(long now) throws IOException {
    long scanning = held.stream().filter(message -> message.wasParked).count();
    for (; scanning < MAX_SCANNING && hasRoom(); scanning++) {
      UnackedMessage message = parked.next(queue.routes(), now);
      if (message == null) {
        return;
      }
      hold(message);
    }
  }

  private @Nullable UnackedMessage fetch(long now) throws IOException {
    ReceivedMessage received = hasRoom() ? connection.take(name) : null;
    return received == null ? null : hold(new UnackedMessage(received, false, now));
  }

  private boolean hasRoom() {
    return held.size() < MAX_UNACKED && queue.backups.size() < MAX_BACKUPS;
  }

  private UnackedMessage hold(UnackedMessage message) {
    held.add(message);
    queue.unacked.incrementAndGet();
    if (message.received.mayBeDropped()) {
      queue.backups.add(message);
    }
    return message;
  }

  private void send(UnackedMessage message, long now) {
    byte[] body = message.received.body();
    QueuedWrite write;
    RequestHead head;
    try {
      write = message.received.write();
      head = QueuedWriteConverter.head(write, body.length);
    } catch (RuntimeException e) {
      message.reason = "unreadable: " + e.getMessage();
      move(message);
      return;
    }
    pace.start(queue.settings().pace(), now);
    inFlight++;
    message.busy = true;
    message.sentAt = now;
    queue
        .deliverer
        .deliver(write, head, body)
        .exceptionally(fault -> QueuedWriteDeliverer.NOT_NOW)
        .thenAccept(status -> completions.add(() -> responded(message, status, nanos.getAsLong())));
  }

  private void responded(UnackedMessage message, int status, long now) throws IOException {
    inFlight--;
    message.busy = false;
    DeliveryClassifier.DeliveryOutcome verdict =
        classifier.classify(message, status, queue.settings().maxAttempts(), now);
    switch (verdict) {
      case DELIVERED -> {
        acknowledge(message);
        queue.counts.delivered().increment();
        upstreamResponded(now);
      }
      case DEAD -> {
        move(message);
        upstreamResponded(now);
      }
      case WAIT -> upstreamFailed(message, now);
      case DEFER -> {
        upstreamFailed(message, now);
        defer(message);
      }
      case ATTEMPT_USED -> defer(message);
    }
  }

  private void upstreamResponded(long now) {
    if (pace.responded(now)) {
      LOG.info("queue {}: the upstream responds again, and delivery goes on", shownName);
      held.stream().filter(message -> !message.suspect).forEach(message -> message.dueAt = now);
    }
  }

  private void upstreamFailed(UnackedMessage message, long now) {
    if (pace.failed(message.sentAt, now)) {
      LOG.info("queue {}: delivery waits for the upstream", shownName);
      probeAt = now + PROBE_EVERY;
    }
  }

  private void defer(UnackedMessage message) {
    if (held.stream().filter(other -> other.deferrals > 0).count() > MAX_DEFERRED) {
      move(message);
    }
  }

  /** Keeps the message's place, unless that would forget its attempts or risk its being dropped. */
  private void giveBack(UnackedMessage message) throws IOException {

    if (message.suspect
        || message.attempts != message.received.attempts()
        || message.received.mayBeDropped()) {
      move(message);
    } else {
      requeue(message);
    }
  }

  /** Publishes a copy at the back of the queue where it belongs, and then acknowledges it. */
  private void move(UnackedMessage message) {
    message.busy = true;
    String to = message.reason != null ? deadName : lacksRoute(message) ? park(message) : name;
    queue
        .publisher
        .publishCopy(to, message.received, message.attempts, message.reason)
        .thenAccept(
            stored -> {
              // Not left to the worker's thread, whose connection may be gone by now.
              if (stored) {
                queue.backups.remove(message);
              }
              completions.add(() -> moved(message, to, stored, nanos.getAsLong()));
            });
  }

  /** The queue in which it waits. With no other, it goes round in its own, at delivery's pace. */
  private String park(UnackedMessage message) {
    long now = nanos.getAsLong();
    if (!message.wasParked && orphanReports.take(now)) {
      LOG.warn(
          "queue {}: messages wait for a route that the policy lacks or that has no upstream, {}",
          shownName,
          parked.isRefused()
              ? "and slow the others, as the broker refuses " + shownName + ParkedQueue.SUFFIX
              : "in " + shownName + ParkedQueue.SUFFIX);
    }
    if (!parked.isRefused()) {
      return parked.name;
    }
    parked.rescan();
    pace.start(queue.settings().pace(), now);
    return name;
  }

  private void moved(UnackedMessage message, String to, boolean stored, long now)
      throws IOException {
    message.busy = false;
    boolean isParked = to.equals(parked.name);
    // Its route has returned meanwhile, or the queue may have to be declared again.
    if (isParked && (stored ? !lacksRoute(message) : !message.wasParked)) {
      parked.rescan();
    }
    if (stored) {
      acknowledge(message);
      if (isParked || message.wasParked) {
        parked.count(held.stream().filter(each -> each.wasParked).count());
      }
      if (message.reason != null) {
        countDead(now);
      }
    } else if (now - message.takenAt > LONGEST_HOLD) {
      requeue(message);
    } else {
      message.dueAt = Math.max(message.dueAt, now + SECOND);
    }
  }

  private void requeue(UnackedMessage message) throws IOException {
    message.received.requeue();
    forget(message);
  }

  private void countDead(long now) {
    queue.counts.dead().increment();
    if (now >= quietUntil) {
      LOG.warn(
          "queue {}: messages are going to {}.dead, each with its weir-reason",
          shownName,
          shownName);
    }
    quietUntil = now + 60 * SECOND;
  }

  private void acknowledge(UnackedMessage message) throws IOException {
    queue.backups.remove(message);
    message.received.acknowledge();
    forget(message);
  }

  private void forget(UnackedMessage message) {
    held.remove(message);
    queue.unacked.decrementAndGet();
  }
}
