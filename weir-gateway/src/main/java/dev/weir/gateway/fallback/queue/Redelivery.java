package dev.weir.gateway.fallback.queue;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import dev.weir.gateway.fallback.Courier;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Fallback;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Delivers a queue for as long as one connection lasts, all on its link's thread. A message is
 * acknowledged only once the upstream has accepted it or the broker has confirmed its copy.
 *
 * <p>Messages are fetched one at a time as {@link Pace} allows. With a prefetch they would sit here
 * through an outage, out of other gateways' reach and against the broker's consumer timeout.
 */
final class Redelivery {
  private static final Logger LOG = LoggerFactory.getLogger(Redelivery.class);
  private static final long TICK = TimeUnit.MILLISECONDS.toNanos(100);
  private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

  /** Well within the broker's consumer timeout, which is 30 minutes by default. */
  private static final long LONGEST_HOLD = TimeUnit.MINUTES.toNanos(4);

  /** How often an outage is put to a fresh message, in case only the first meets it. */
  private static final long SCOUT_EVERY = TimeUnit.SECONDS.toNanos(20);

  private static final int MAX_IN_HAND = 2 * Pace.MAX_IN_FLIGHT;

  /** Further messages that step aside go to the back of the queue. */
  private static final int MAX_ASIDE = 8;

  /** A quorum queue drops a message that comes back too often: by default, 20 times. */
  private static final int MAX_RETURNS = 5;

  private interface Step {
    void run() throws IOException;
  }

  private final String name;
  private final String shownName;
  private final String deadName;
  private final Channel channel;
  private final DurableQueue deadLetters;
  private final Supplier<Fallback.Queue> settings;
  private final Courier courier;
  private final LongSupplier nanos;
  private final Publisher publisher;
  private final QueueMeters.Counts counts;
  private final AtomicInteger inHand;
  private final BlockingQueue<Step> answers = new LinkedBlockingQueue<>();
  private final List<Parcel> parcels = new ArrayList<>();
  private final Pace pace = new Pace();
  private final Triage triage = new Triage();
  private int inFlight;
  private long scoutAt;
  private long quietUntil = Long.MIN_VALUE;

  Redelivery(
      Connection connection,
      Supplier<Fallback.Queue> settings,
      Courier courier,
      LongSupplier nanos,
      Publisher publisher,
      QueueMeters.Counts counts,
      AtomicInteger inHand)
      throws IOException {
    this.settings = settings;
    this.courier = courier;
    this.nanos = nanos;
    this.publisher = publisher;
    this.counts = counts;
    this.inHand = inHand;
    name = settings.get().name();
    shownName = settings.get().shownName();
    deadName = name + ".dead";
    new DurableQueue(connection, name).ensure();
    deadLetters = new DurableQueue(connection, deadName);
    channel = connection.createChannel();
  }

  void run(Link link) throws IOException, InterruptedException {
    try {
      long wait = advance(nanos.getAsLong());
      link.ready();
      while (!link.isStopping()) {
        takeAnswers(Math.min(wait, TICK));
        wait = link.isStopping() ? 0 : advance(nanos.getAsLong());
      }
      long end = nanos.getAsLong() + 2 * SECOND;
      while (parcels.stream().anyMatch(parcel -> parcel.busy) && nanos.getAsLong() < end) {
        takeAnswers(TICK);
      }
    } finally {
      inHand.addAndGet(-parcels.size());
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
    if (!channel.isOpen()) {
      throw channel.getCloseReason();
    }
    Parcel next = null;
    // Those behind an overdue message go back with it, or they would overtake it.
    boolean overdue = false;
    for (Parcel parcel : List.copyOf(parcels)) {
      if (parcel.busy || parcel.dueAt > now) {
        continue;
      }
      if (parcel.reason != null) {
        deadLetters.ensure();
        move(parcel);
      } else if (overdue || now - parcel.takenAt > LONGEST_HOLD) {
        overdue = true;
        giveBack(parcel);
      } else if (next == null) {
        next = parcel;
      }
    }
    long delay = pace.delay(settings.get().pace(), inFlight, now);
    if (delay > 0) {
      return delay;
    }
    if (next == null || (pace.isOutage() && now >= scoutAt)) {
      Parcel fresh = fetch(now);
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

  private @Nullable Parcel fetch(long now) throws IOException {
    GetResponse message = parcels.size() < MAX_IN_HAND ? channel.basicGet(name, false) : null;
    if (message == null) {
      return null;
    }
    Parcel parcel = new Parcel(message, now);
    parcels.add(parcel);
    inHand.incrementAndGet();
    return parcel;
  }

  private void send(Parcel parcel, long now) throws IOException {
    byte[] body = parcel.message.getBody();
    Write write;
    RequestHead head;
    try {
      write = MessageFormat.decode(parcel.message.getProps());
      head = write.head(body.length);
    } catch (RuntimeException e) {
      parcel.reason = "unreadable: " + e.getMessage();
      move(parcel);
      return;
    }
    pace.start(settings.get().pace(), now);
    inFlight++;
    parcel.busy = true;
    parcel.sentAt = now;
    courier
        .deliver(write.route(), head, body)
        .exceptionally(fault -> Courier.NOT_NOW)
        .thenAccept(status -> answers.add(() -> answered(parcel, status, nanos.getAsLong())));
  }

  private void answered(Parcel parcel, int status, long now) throws IOException {
    inFlight--;
    parcel.busy = false;
    Triage.Verdict verdict = triage.judge(parcel, status, settings.get().maxAttempts(), now);
    switch (verdict) {
      case DELIVERED -> {
        acknowledge(parcel);
        counts.delivered().increment();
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

  private void upstreamFailed(Parcel parcel, long now) {
    if (pace.failed(parcel.sentAt, now)) {
      LOG.info("queue {}: delivery waits for the upstream", shownName);
      scoutAt = now + SCOUT_EVERY;
    }
  }

  private void stepAside(Parcel parcel) throws IOException {
    if (parcels.stream().filter(other -> other.setbacks > 0).count() > MAX_ASIDE) {
      move(parcel);
    }
  }

  /** Keeps the message's place, unless that would forget its attempts or risk its being dropped. */
  private void giveBack(Parcel parcel) throws IOException {
    BasicProperties properties = parcel.message.getProps();
    if (parcel.suspect
        || parcel.attempts != MessageFormat.attempts(properties)
        || MessageFormat.returns(properties) >= MAX_RETURNS) {
      move(parcel);
    } else {
      channel.basicReject(parcel.tag(), true);
      forget(parcel);
    }
  }

  /** To the dead letters if it has a reason, and otherwise to the back of its queue. */
  private void move(Parcel parcel) throws IOException {
    int frameMax = channel.getConnection().getFrameMax();
    BasicProperties copy =
        MessageFormat.noted(parcel.message.getProps(), parcel.attempts, parcel.reason, frameMax);
    parcel.busy = true;
    String queue = parcel.reason == null ? name : deadName;
    publisher
        .publish(queue, copy, parcel.message.getBody(), Long.MAX_VALUE)
        .thenAccept(stored -> answers.add(() -> moved(parcel, stored, nanos.getAsLong())));
  }

  private void moved(Parcel parcel, boolean stored, long now) throws IOException {
    parcel.busy = false;
    if (stored) {
      acknowledge(parcel);
      if (parcel.reason != null) {
        countDead(now);
      }
    } else if (now - parcel.takenAt > LONGEST_HOLD) {
      channel.basicReject(parcel.tag(), true);
      forget(parcel);
    } else {
      parcel.dueAt = Math.max(parcel.dueAt, now + SECOND);
    }
  }

  private void countDead(long now) {
    counts.dead().increment();
    if (now >= quietUntil) {
      LOG.warn(
          "queue {}: messages are going to {}.dead, each with its weir-reason",
          shownName,
          shownName);
    }
    quietUntil = now + 60 * SECOND;
  }

  private void acknowledge(Parcel parcel) throws IOException {
    channel.basicAck(parcel.tag(), false);
    forget(parcel);
  }

  private void forget(Parcel parcel) {
    parcels.remove(parcel);
    inHand.decrementAndGet();
  }
}
