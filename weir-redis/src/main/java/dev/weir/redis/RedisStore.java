package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedKey;
import dev.weir.redis.client.RedisClient;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreAdmin;
import dev.weir.share.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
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
  final RedisClient link;
  private final ScriptBatchers outboxes;
  final RedisReceipts ledger;
  private final Map<SharedKey.Space, RedisKeyFamily> families = new ConcurrentHashMap<>();
  private final List<Future<?>> chores;
  private final RedisStoreAdmin controls;

  RedisStore(StoreSettings settings, Consumer<String> log, String lua, Duration lease) {
    this.settings = settings;
    this.lease = lease;
    this.link = RedisClient.open(settings, log);
    this.outboxes = new ScriptBatchers(link, link.script(lua), settings.timeout(), log);
    this.ledger = new RedisReceipts(outboxes, log);
    this.controls = new RedisStoreAdmin(link, ledger, settings.prefix(), this::counter);
    this.chores =
        List.of(
            every(lease.toMillis() / 3, ledger::renewSlots), every(RETRY_MILLIS, outboxes::flush));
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
    CounterOperation[] lines = new CounterOperation[count];
    for (int i = 0; i < count; i++) {
      lines[i] =
          CounterOperation.of(counter(Objects.requireNonNull(charges[i].sharedKey())), charges[i]);
    }
    if (outboxes.together(lines)) {
      outboxes.send(new SingleSlotCharge(ledger, charges, lines, listener), listener.ioThread());
    } else {
      long deadline = System.nanoTime() + settings.timeout().toNanos();
      new CrossSlotCharge(ledger, listener, deadline).start(charges, lines);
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
  public void adjust(Charge charge, long permits, long nowNanos) {
    RedisCounterKey counter = counter(Objects.requireNonNull(charge.sharedKey()));
    ledger.send(CounterOperation.withoutReceipt(counter, charge.rate(), permits));
  }

  @Override
  public void payDebt(Charge charge, long permits, Consumer<Boolean> rejected) {
    RedisCounterKey counter = counter(Objects.requireNonNull(charge.sharedKey()));
    CounterOperation line = CounterOperation.withoutReceipt(counter, charge.rate(), permits);
    outboxes.shared(line).add(new DebtPayment(line, rejected));
  }

  @Override
  public long newKeysPerClient() {
    return link.newKeysPerClient();
  }

  @Override
  public boolean isReachable(SharedKey key) {
    return link.reaches(new byte[][] {counter(key).key()});
  }

  @Override
  public StoreAdmin controls() {
    return controls;
  }

  @Override
  public int nodes() {
    return link.nodes();
  }

  @Override
  public boolean isUp() {
    return link.isUp() && !link.isFailing() && !link.isFull();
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
    try {
      outboxes.drain(System.nanoTime() + CLOSING.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private RedisCounterKey counter(SharedKey key) {
    RedisKeyFamily family = families.get(key.space());
    if (family == null) {
      family =
          families.computeIfAbsent(
              key.space(), space -> new RedisKeyFamily(settings.prefix(), space, lease));
    }
    return new RedisCounterKey(family, key.fingerprint());
  }

  private Future<?> every(long millis, Runnable chore) {
    return link.timer().scheduleWithFixedDelay(chore, millis, millis, TimeUnit.MILLISECONDS);
  }
}
