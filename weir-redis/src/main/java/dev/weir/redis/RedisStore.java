package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedKey;
import dev.weir.redis.link.Link;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreControls;
import dev.weir.share.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Counts in Redis, on Redis's clock. Any thread may use it. It always answers later, and what it is
 * told reaches each key in the order in which it was told.
 */
final class RedisStore implements SharedStore {
  /** How long the slots in flight of a node that has died stay taken. */
  static final Duration LEASE = Duration.ofSeconds(10);

  private static final Duration CLOSING = Duration.ofSeconds(1);

  /** How often refunds that were kept while Redis was away look whether it is back. */
  private static final long RETRY_MILLIS = 100;

  private final StoreSettings settings;
  private final Duration lease;
  final Link link;
  private final Outbox[] outboxes;
  final Ledger ledger;
  private final Map<SharedKey.Space, Family> families = new ConcurrentHashMap<>();
  private final List<Future<?>> chores;
  private final RedisControls controls;

  RedisStore(StoreSettings settings, Consumer<String> log, String lua, Duration lease) {
    this.settings = settings;
    this.lease = lease;
    this.link = Link.open(settings, log);
    Link.Script script = link.script(lua);
    this.outboxes = new Outbox[Family.TAGS.size()];
    Arrays.setAll(
        outboxes, i -> new Outbox(link, script, Family.TAGS.get(i), settings.timeout(), log));
    this.ledger = new Ledger(link, outboxes, log);
    this.controls = new RedisControls(link, ledger, settings.prefix(), this::counter);
    this.chores =
        List.of(every(lease.toMillis() / 3, ledger::renewSlots), every(RETRY_MILLIS, this::flush));
  }

  static String script() {
    try (InputStream in = RedisStore.class.getResourceAsStream("charge.lua")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, Listener listener) {
    if (count == 0) {
      return true;
    }
    Line[] lines = new Line[count];
    for (int i = 0; i < count; i++) {
      lines[i] = Line.of(counter(Objects.requireNonNull(charges[i].sharedKey())), charges[i]);
    }
    if (ledger.together(lines)) {
      ledger.outbox(lines[0]).add(new Decision(ledger, charges, lines, listener));
    } else {
      long deadline = System.nanoTime() + settings.timeout().toNanos();
      new SplitDecision(ledger, listener, deadline).start(charges, lines);
    }
    return false;
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    settle(charge, 0, nowNanos);
  }

  /** A charge on slots in flight ends here, whatever the cost. */
  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    ledger.settle(charge, cost);
  }

  @Override
  public StoreControls controls() {
    return controls;
  }

  @Override
  public int nodes() {
    return link.nodes();
  }

  @Override
  public boolean isUp() {
    return link.isUp();
  }

  @Override
  public long calls() {
    return link.calls();
  }

  @Override
  public void close() {
    chores.forEach(chore -> chore.cancel(false));
    ledger.freeSlots();
    drain();
    link.close();
  }

  /** Waits a moment at most for all that was asked to be answered. */
  void drain() {
    flush();
    long deadline = System.nanoTime() + CLOSING.toNanos();
    try {
      for (Outbox outbox : outboxes) {
        outbox.drain(deadline);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void flush() {
    for (Outbox outbox : outboxes) {
      outbox.flush();
    }
  }

  private Counter counter(SharedKey key) {
    Family family = families.get(key.space());
    if (family == null) {
      family =
          families.computeIfAbsent(
              key.space(), space -> new Family(settings.prefix(), space, lease));
    }
    return new Counter(family, key.fingerprint());
  }

  private Future<?> every(long millis, Runnable chore) {
    return link.timer().scheduleWithFixedDelay(chore, millis, millis, TimeUnit.MILLISECONDS);
  }
}
