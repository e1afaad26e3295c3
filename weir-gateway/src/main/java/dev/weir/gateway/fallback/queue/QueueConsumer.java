package dev.weir.gateway.fallback.queue;

import dev.weir.gateway.fallback.WriteDeliverer;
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
 * count, and has a {@linkplain MessageBackups backup} until that is confirmed.
 */
final class QueueConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(QueueConsumer.class);
  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  /** Well within the broker's consumer timeout, which is 30 minutes by default. */
  private static final long LONGEST_HOLD = TimeUnit.MINUTES.toNanos(4);

  /** How often an outage is put to a fresh message, in case only the first meets it. */
  private static final long SCOUT_EVERY = TimeUnit.SECONDS.toNanos(20);

  private static final int MAX_IN_HAND = 2 * DeliveryPacer.MAX_IN_FLIGHT;

  /** Further messages that step aside go to the back of the queue. */
  private static final int MAX_ASIDE = 8;

  /** A scan of the parked messages leaves the rest of the room to deliveries. */
  private static final int MAX_SCANNING = 32;

  private static final int MAX_BACKUPS = 2 * MAX_IN_HAND;

  private interface Step {
    void run() throws IOException;
  }

  private final String name;
  private final String shownName;
  private final String deadName;
  private final QueueConnection connection;
  private final ParkedQueue parked;
  private final BrokerQueue queue;
  private final LongSupplier nanos;
  private final BlockingQueue<Step> answers = new LinkedBlockingQueue<>();
  private final List<UnackedMessage> parcels = new ArrayList<>();
  private final DeliveryPacer pace = new DeliveryPacer();
  private final DeliveryJudge triage = new DeliveryJudge();
  private int inFlight;
  private long scoutAt;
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
        takeAnswers(Math.min(wait, TICK));
        wait = worker.isStopping() ? 0 : advance(nanos.getAsLong());
      }
      long end = nanos.getAsLong() + 2 * SECOND;
      while (parcels.stream().anyMatch(parcel -> parcel.busy) && nanos.getAsLong() < end) {
        takeAnswers(TICK);
      }
    } finally {
      queue.inHand.addAndGet(-parcels.size());
    }
  }

  private void takeAnswers(long waitNanos) throws IOException, InterruptedException {
    Step answer = answers.poll(waitNanos, TimeUnit.NANOSECONDS);
    for (; answer != null; answer = answers.poll()) {
      answer.run();
    }
  }

  /** Does the next thing that is due, and returns how long there is nothing more to do. */
  private long advance(long now) throws IOException {
    connection.checkOpen();
    scanParked(now);
    UnackedMessage next = null;
    // Those behind an overdue message go back with it, or they would overtake it.
    boolean overdue = false;
    for (UnackedMessage parcel : List.copyOf(parcels)) {
      if (parcel.busy || parcel.dueAt > now) {
        continue;
      }
      if (parcel.reason != null) {
        connection.declare(deadName);
        move(parcel);
      } else if (parcel.wasParked || lacksRoute(parcel)) {
        move(parcel);
      } else if (overdue || now - parcel.takenAt > LONGEST_HOLD) {
        overdue = true;
        giveBack(parcel);
      } else if (next == null) {
        next = parcel;
      }
    }
    if (now >= restoreAt) {
      restoreAt = now + SECOND;
      queue.backups.restore(parcels);
    }
    long delay = pace.delay(queue.settings().pace(), inFlight, now);
    if (delay > 0) {
      return delay;
    }
    if (next == null || (pace.isOutage() && now >= scoutAt)) {
      UnackedMessage fresh = fetch(now);
      if (fresh != null && (lacksRoute(fresh) || (fresh.message.mayBeDropped() && queue.isUp()))) {
        move(fresh);
        return 0;
      }
      if (fresh != null) {
        scoutAt = now + SCOUT_EVERY;
        next = fresh;
      }
    }
    if (next == null) {
      return TICK;
    }
    send(next, now);
    return 0;
  }

  private boolean lacksRoute(UnackedMessage parcel) {
    return parcel.route != null && !queue.routes().contains(parcel.route);
  }

  private void scanParked(long now) throws IOException {
    long scanning = parcels.stream().filter(parcel -> parcel.wasParked).count();
    for (; scanning < MAX_SCANNING && hasRoom(); scanning++) {
      UnackedMessage parcel = parked.next(queue.routes(), now);
      if (parcel == null) {
        return;
      }
      hold(parcel);
    }
  }

  private @Nullable UnackedMessage fetch(long now) throws IOException {
    ReceivedMessage message = hasRoom() ? connection.take(name) : null;
    return message == null ? null : hold(new UnackedMessage(message, false, now));
  }

  private boolean hasRoom() {
    return parcels.size() < MAX_IN_HAND && queue.backups.size() < MAX_BACKUPS;
  }

  private UnackedMessage hold(UnackedMessage parcel) {
    parcels.add(parcel);
    queue.inHand.incrementAndGet();
    if (parcel.message.mayBeDropped()) {
      queue.backups.add(parcel);
    }
    return parcel;
  }

  private void send(UnackedMessage parcel, long now) {
    byte[] body = parcel.message.body();
    QueuedWrite write;
    RequestHead head;
    try {
      write = parcel.message.write();
      head = QueuedWrites.head(write, body.length);
    } catch (RuntimeException e) {
      parcel.reason = "unreadable: " + e.getMessage();
      move(parcel);
      return;
    }
    pace.start(queue.settings().pace(), now);
    inFlight++;
    parcel.busy = true;
    parcel.sentAt = now;
    queue
        .courier
        .deliver(write.route(), head, body)
        .exceptionally(fault -> WriteDeliverer.NOT_NOW)
        .thenAccept(status -> answers.add(() -> answered(parcel, status, nanos.getAsLong())));
  }

  private void answered(UnackedMessage parcel, int status, long now) throws IOException {
    inFlight--;
    parcel.busy = false;
    DeliveryJudge.Verdict verdict =
        triage.judge(parcel, status, queue.settings().maxAttempts(), now);
    switch (verdict) {
      case DELIVERED -> {
        acknowledge(parcel);
        queue.counts.delivered().increment();
        upstreamAnswered(now);
      }
      case DEAD -> {
        move(parcel);
        upstreamAnswered(now);
      }
      case WAIT -> upstreamFailed(parcel, now);
      case STEP_ASIDE -> {
        upstreamFailed(parcel, now);
        stepAside(parcel);
      }
      case BLAMED -> stepAside(parcel);
    }
  }

  private void upstreamAnswered(long now) {
    if (pace.answered(now)) {
      LOG.info("queue {}: the upstream answers again, and delivery goes on", shownName);
      parcels.stream().filter(parcel -> !parcel.suspect).forEach(parcel -> parcel.dueAt = now);
    }
  }

  private void upstreamFailed(UnackedMessage parcel, long now) {
    if (pace.failed(parcel.sentAt, now)) {
      LOG.info("queue {}: delivery waits for the upstream", shownName);
      scoutAt = now + SCOUT_EVERY;
    }
  }

  private void stepAside(UnackedMessage parcel) {
    if (parcels.stream().filter(other -> other.setbacks > 0).count() > MAX_ASIDE) {
      move(parcel);
    }
  }

  /** Keeps the message's place, unless that would forget its attempts or risk its being dropped. */
  private void giveBack(UnackedMessage parcel) throws IOException {

    if (parcel.suspect
        || parcel.attempts != parcel.message.attempts()
        || parcel.message.mayBeDropped()) {
      move(parcel);
    } else {
      requeue(parcel);
    }
  }

  /** Publishes a copy at the back of the queue where it belongs, and then acknowledges it. */
  private void move(UnackedMessage parcel) {
    parcel.busy = true;
    String to = parcel.reason != null ? deadName : lacksRoute(parcel) ? park(parcel) : name;
    queue
        .publisher
        .publishCopy(to, parcel.message, parcel.attempts, parcel.reason)
        .thenAccept(
            stored -> {
              // Not left to the worker's thread, whose connection may be gone by now.
              if (stored) {
                queue.backups.remove(parcel);
              }
              answers.add(() -> moved(parcel, to, stored, nanos.getAsLong()));
            });
  }

  /** The queue in which it waits. With no other, it goes round in its own, at delivery's pace. */
  private String park(UnackedMessage parcel) {
    long now = nanos.getAsLong();
    if (!parcel.wasParked && orphanReports.take(now)) {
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

  private void moved(UnackedMessage parcel, String to, boolean stored, long now)
      throws IOException {
    parcel.busy = false;
    boolean isParked = to.equals(parked.name);
    // Its route has returned meanwhile, or the queue may have to be declared again.
    if (isParked && (stored ? !lacksRoute(parcel) : !parcel.wasParked)) {
      parked.rescan();
    }
    if (stored) {
      acknowledge(parcel);
      if (isParked || parcel.wasParked) {
        parked.count(parcels.stream().filter(each -> each.wasParked).count());
      }
      if (parcel.reason != null) {
        countDead(now);
      }
    } else if (now - parcel.takenAt > LONGEST_HOLD) {
      requeue(parcel);
    } else {
      parcel.dueAt = Math.max(parcel.dueAt, now + SECOND);
    }
  }

  private void requeue(UnackedMessage parcel) throws IOException {
    parcel.message.requeue();
    forget(parcel);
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

  private void acknowledge(UnackedMessage parcel) throws IOException {
    queue.backups.remove(parcel);
    parcel.message.acknowledge();
    forget(parcel);
  }

  private void forget(UnackedMessage parcel) {
    parcels.remove(parcel);
    queue.inHand.decrementAndGet();
  }
}
