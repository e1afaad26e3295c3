package dev.weir.share;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedCounterKey;
import dev.weir.time.Clock;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** A store that decides what it can on this node, and asks another for the rest. */
abstract class DelegatingSharedStore implements SharedStore {
  final SharedStore delegate;
  final Clock clock;

  /** The store under all layers. */
  private final SharedStore remote;

  DelegatingSharedStore(SharedStore delegate, Clock clock) {
    this.remote = delegate instanceof DelegatingSharedStore layer ? layer.remote : delegate;
    this.delegate = delegate;
    this.clock = clock;
  }

  /** Does the work that no request brings. It is called every {@link PermitLease#SWEEP_NANOS}. */
  void sweep(Executor scheduler) {
    if (delegate instanceof DelegatingSharedStore layer) {
      layer.sweep(scheduler);
    }
  }

  /** Forgets what this node holds or remembers of a counter that is being reset. */
  void dropLocalState(SharedCounterKey key) {
    if (delegate instanceof DelegatingSharedStore layer) {
      layer.dropLocalState(key);
    }
  }

  /** The permits of a counter that this node has leased and not spent. */
  long unspentPermits(SharedCounterKey key) {
    return delegate instanceof DelegatingSharedStore layer ? layer.unspentPermits(key) : 0;
  }

  @Override
  public void giveBack(Charge charge, long nowNanos) {
    delegate.giveBack(charge, nowNanos);
  }

  @Override
  public void settle(Charge charge, long cost, long nowNanos) {
    delegate.settle(charge, cost, nowNanos);
  }

  @Override
  public void adjust(Charge charge, long permits, long nowNanos) {
    delegate.adjust(charge, permits, nowNanos);
  }

  @Override
  public void chargeLater(Charge charge, long cost, boolean counted, long nowNanos) {
    delegate.chargeLater(charge, cost, counted, nowNanos);
  }

  @Override
  public void payDebt(Charge charge, long permits, Consumer<Boolean> rejected) {
    delegate.payDebt(charge, permits, rejected);
  }

  @Override
  public void close() {
    delegate.close();
  }

  @Override
  public final long newKeysPerClient() {
    return remote.newKeysPerClient();
  }

  @Override
  public long failures() {
    return delegate.failures();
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
  public final boolean isResponsive(SharedCounterKey key) {
    return remote.isResponsive(key);
  }

  @Override
  public final long calls() {
    return remote.calls();
  }

  @Override
  public final StoreAdmin admin() {
    return new LeaseAwareStoreAdmin(this, remote.admin());
  }

  static SharedCounterKey key(Charge charge) {
    return requireNonNull(charge.sharedKey());
  }

  /** Mixes a counter's key into a hash, every bit of which is fit to index a table. */
  static long hash(long seed, SharedCounterKey key) {
    return mix(mix(seed + key.space().name().hashCode()) + key.fingerprint());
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

  private static long mix(long value) {
    long product = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 32);
  }
}
