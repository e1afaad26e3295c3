package dev.weir.access;

import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A set of networks, as sorted ranges that do not overlap. The leading bits of an IPv4 address lead
 * straight to the few ranges that could hold it, so a lookup costs the same at any size. IPv6
 * networks cluster too much for that, and are found by binary search. Immutable.
 */
final class IpSet {
  private static final long LOW_HALF = 0xffffffffL;
  private static final Comparator<IpAddress> ORDER =
      (a, b) -> compare(a.high(), a.low(), b.high(), b.low());

  /** The first and the last address of each range, in the halves of a long. */
  private final long[] v4;

  /** For each value of an address's leading bits, how many ranges start below it. */
  private final int[] v4Index;

  private final int v4Shift;

  /** Four longs for each range: the halves of its first address, and of its last. */
  private final long[] v6;

  /** Gathers networks. It keeps no object for one of IPv4, of which lists hold millions. */
  static final class Builder {
    private final LongStream.Builder v4 = LongStream.builder();
    private final List<IpNetwork> v6 = new ArrayList<>();

    void add(IpNetwork network) {
      if (network.base().isV4()) {
        v4.add((network.base().low() << 32 | (network.last().low() & LOW_HALF)) ^ Long.MIN_VALUE);
      } else {
        v6.add(network);
      }
    }

    IpSet build() {
      // The sign bit is flipped so that a signed sort is in the addresses' order.
      long[] sorted = v4.build().sorted().map(range -> range ^ Long.MIN_VALUE).toArray();
      v6.sort(Comparator.comparing(IpNetwork::base, ORDER).thenComparingInt(IpNetwork::bits));
      return new IpSet(merged(sorted), outermost(v6));
    }
  }

  static IpSet of(List<IpNetwork> networks) {
    Builder builder = new Builder();
    networks.forEach(builder::add);
    return builder.build();
  }

  private IpSet(long[] v4, long[] v6) {
    this.v4 = v4;
    this.v6 = v6;
    int indexBits = Math.min(20, 32 - Integer.numberOfLeadingZeros(v4.length));
    v4Shift = 32 - indexBits;
    v4Index = new int[(1 << indexBits) + 1];
    for (long range : v4) {
      v4Index[(int) (range >>> 32 >>> v4Shift) + 1]++;
    }
    Arrays.setAll(v4Index, i -> i == 0 ? 0 : v4Index[i - 1] + v4Index[i]);
  }

  private static long[] merged(long[] sorted) {
    int count = 0;
    for (long range : sorted) {
      long lastEnd = count == 0 ? -1 : sorted[count - 1] & LOW_HALF;
      if (range >>> 32 > lastEnd) {
        sorted[count++] = range;
      } else if ((range & LOW_HALF) > lastEnd) {
        sorted[count - 1] += (range & LOW_HALF) - lastEnd;
      }
    }
    return Arrays.copyOf(sorted, count);
  }

  private static long[] outermost(List<IpNetwork> sorted) {
    LongStream.Builder ranges = LongStream.builder();
    IpNetwork outer = null;
    for (IpNetwork network : sorted) {
      if (outer == null || !outer.contains(network.base())) {
        outer = network;
        IpAddress last = network.last();
        ranges
            .add(network.base().high())
            .add(network.base().low())
            .add(last.high())
            .add(last.low());
      }
    }
    return ranges.build().toArray();
  }

  boolean contains(IpAddress address) {
    return address.isV4() ? containsV4(address.low() & LOW_HALF) : containsV6(address);
  }

  private boolean containsV4(long address) {
    int bucket = (int) (address >>> v4Shift);
    int from = v4Index[bucket];
    int to = v4Index[bucket + 1];
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (v4[middle] >>> 32 <= address) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from > 0 && address <= (v4[from - 1] & LOW_HALF);
  }

  private boolean containsV6(IpAddress address) {
    int from = 0;
    int to = v6.length / 4;
    while (from < to) {
      int middle = (from + to) >>> 1;
      if (compare(v6[4 * middle], v6[4 * middle + 1], address.high(), address.low()) <= 0) {
        from = middle + 1;
      } else {
        to = middle;
      }
    }
    return from > 0
        && compare(address.high(), address.low(), v6[4 * from - 2], v6[4 * from - 1]) <= 0;
  }

  private static int compare(long high, long low, long otherHigh, long otherLow) {
    return high != otherHigh
        ? Long.compareUnsigned(high, otherHigh)
        : Long.compareUnsigned(low, otherLow);
  }
}
