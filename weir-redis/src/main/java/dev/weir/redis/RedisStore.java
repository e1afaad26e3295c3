package dev.weir.redis;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedCounterKey;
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
 * Counts in Redis, on Redis's clock. Any thread may use it. It always decides asynchronously, and
 * what it is told reaches each key in the order in which it was told.
 */
final class RedisStore implements SharedStore {
  /** How long the slots in flight of a node that has died stay taken. */
  static final Duration LEASE = Duration.ofSeconds(10);

  private static final Duration CLOSING = Duration.ofSeconds(1);

  /** How often refunds that were kept while Redis was unavailable look whether it is back. */
  private static final long RETRY_MILLIS = 100;

  private final StoreSettings settings;
  private final Duration lease;
  final RedisClient client;
  private final RedisBatcherSelector batchers;
  final RedisHeldPermits receipts;
  private final Map<SharedCounterKey.CounterNamespace, RedisLimitKeys> families =
      new ConcurrentHashMap<>();
  private final List<Future<?>> periodicTasks;
  private final RedisStoreAdmin admin;

  RedisStore(StoreSettings settings, Consumer<String> log, String lua, Duration lease) {
    this.settings = settings;
    this.lease = lease;
    this.client = RedisClient.open(settings, log);
    this.batchers = new RedisBatcherSelector(client, client.script(lua), settings.timeout(), log);
    this.receipts = new RedisHeldPermits(batchers, log);
    this.admin = new RedisStoreAdmin(client, receipts, settings.prefix(), this::counter);
    this.periodicTasks =
        List.of(
            every(lease.toMillis() / 3, receipts::renewSlots),
            every(RETRY_MILLIS, batchers::flush));
  }

  static String script() {
    try (InputStream in = RedisStore.class.getResourceAsStream("charge.lua")) {
      return new String(Objects.requireNonNull(in).readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public boolean charge(Charge[] charges, int count, long nowNanos, ChargeListener listener) {
    if (count == 0) {
      return true;
    }
    RedisCounterOperation[] operations = new RedisCounterOperation[count];
    for (int i = 0; i < count; i++) {
      operations[i] =
          RedisCounterOperation.of(
              counter(Objects.requireNonNull(charges[i].sharedKey())), charges[i]);
    }
    if (batchers.together(operations)) {
      batchers.send(
          new RedisSingleSlotCharge(receipts, charges, operations, listener), listener.ioThread());
    } else {
      long deadline = System.nanoTime() + settings.timeout().toNanos();
      new RedisCrossSlotCharge(receipts, listener, deadline).start(charges, operations);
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
    receipts.settle(charge, cost);
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    RedisCounterKey counter = counter(Objects.requireNonNull(charge.sharedKey()));
    receipts.send(RedisCounterOperation.withoutReceipt(counter, charge.rate(), permits));
  }

  @Override
  public void payDebt(Charge charge, long permits, Consumer<Boolean> rejected) {
    RedisCounterKey counter = counter(Objects.requireNonNull(charge.sharedKey()));
    RedisCounterOperation operation =
        RedisCounterOperation.withoutReceipt(counter, charge.rate(), permits);
    batchers.shared(operation).add(new OutageUsageReport(operation, rejected));
  }

  @Override
  public long newKeysPerClient() {
    return client.newKeysPerClient();
  }

  @Override
  public boolean isResponsive(SharedCounterKey key) {
    return client.isResponsive(new byte[][] {counter(key).key()});
  }

  @Override
  public StoreAdmin admin() {
    return admin;
  }

  @Override
  public int nodes() {
    return client.nodes();
  }

  @Override
  public boolean isUp() {
    return client.isUp() && !client.isFailing() && !client.isFull();
  }

  @Override
  public long calls() {
    return client.calls();
  }

  @Override
  public void close() {
    periodicTasks.forEach(task -> task.cancel(false));
    receipts.freeSlots();
    drain();
    client.close();
  }

  /** Waits a moment at most for every call to end. */
  void drain() {
    try {
      batchers.drain(System.nanoTime() + CLOSING.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private RedisCounterKey counter(SharedCounterKey key) {
    RedisLimitKeys family = families.get(key.space());
    if (family == null) {
      family =
          families.computeIfAbsent(
              key.space(), space -> new RedisLimitKeys(settings.prefix(), space, lease));
    }
    return new RedisCounterKey(family, key.fingerprint());
  }

  private Future<?> every(long millis, Runnable task) {
    return client.timer().scheduleWithFixedDelay(task, millis, millis, TimeUnit.MILLISECONDS);
  }
}
