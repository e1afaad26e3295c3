package dev.weir.share;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedKey;
import dev.weir.time.Clock;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A store that answers what it can on this node, and asks another for the rest. */
abstract class ForwardingSharedStore implements SharedStore {
  final SharedStore below;
  final Clock clock;

  /** The store under all layers. */
  private final SharedStore remote;

  ForwardingSharedStore(SharedStore below, Clock clock) {
    this.remote = below instanceof ForwardingSharedStore layer ? layer.remote : below;
    this.below = below;
    this.clock = clock;
  }

  /** Does the work that no request brings. It is called every {@link PermitLease#SWEEP_NANOS}. */
  void sweep(Executor lane) {
    if (below instanceof ForwardingSharedStore layer) {
      layer.sweep(lane);
    }
  }

  /** Forgets what this node holds or remembers of a counter that is being reset. */
  void dropLocalState(SharedKey key) {
    if (below instanceof ForwardingSharedStore layer) {
      layer.dropLocalState(key);
    }
  }

  /** The permits of a counter that this node has leased and not spent. */
  long unspentPermits(SharedKey key) {
    return below instanceof ForwardingSharedStore layer ? layer.unspentPermits(key) : 0;
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    below.giveBack(charge, nowNanos);
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    below.settle(charge, cost, nowNanos);
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    below.adjust(charge, permits, nowNanos);
  }

  @Override
  public void chargeLater(Charge charge, long cost, boolean counted, long nowNanos) {
    below.chargeLater(charge, cost, counted, nowNanos);
  }

  @Override
  public void payDebt(Charge charge, long permits, Consumer<Boolean> rejected) {
    below.payDebt(charge, permits, rejected);
  }

  @Override
  public void close() {
    below.close();
  }

  @Override
  public final long newKeysPerClient() {
    return remote.newKeysPerClient();
  }

  @Override
  public long failures() {
    return below.failures();
  }

  @Override
  public final int nodes() {
    return remote.nodes();
  }

  @Override
  public final boolean isUp() {
    return remote.isUp();
  }

  @Override
  public final boolean isReachable(SharedKey key) {
    return remote.isReachable(key);
  }

  @Override
  public final long calls() {
    return remote.calls();
  }

  @Override
  public final StoreAdmin controls() {
    return new LeaseAwareStoreAdmin(this, remote.controls());
  }

  static SharedKey key(Charge charge) {
    return requireNonNull(charge.sharedKey());
  }

  /** Mixes a counter's key into a hash, every bit of which is fit to index a table. */
  static long hash(long seed, SharedKey key) {
    return stir(stir(seed + key.space().name().hashCode()) + key.fingerprint());
  }

  static boolean isRefused(Charge[] charges, int count) {
    for (int i = 0; i < count; i++) {
      if (refuses(charges[i])) {
        return true;
      }
    }
    return false;
  }

  static boolean refuses(Charge charge) {
    return charge.violated() && !charge.shadow();
  }

  private static long stir(long value) {
    long product = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 32);
  }
}
