package dev.weir.share;

import static java.util.Objects.requireNonNull;

import dev.weir.limit.Charge;
import dev.weir.limit.SharedKey;
import dev.weir.time.Clock;

/** A store that answers what it can on this node, and asks another for the rest. */
abstract class Layer implements SharedStore {
  final SharedStore below;
  final Clock clock;

  Layer(SharedStore below, Clock clock) {
    this.below = below;
    this.clock = clock;
  }

  @Override
  public final int nodes() {
    return below.nodes();
  }

  @Override
  public final boolean isUp() {
    return below.isUp();
  }

  @Override
  public final long calls() {
    return below.calls();
  }

  @Override
  public final StoreControls controls() {
    return below.controls();
  }

  static SharedKey key(Charge charge) {
    return requireNonNull(charge.sharedKey());
  }

  /** Stirs a charge's counter into a hash, every bit of which is fit to index a table. */
  static long hash(long seed, Charge charge) {
    SharedKey key = key(charge);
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
