package dev.weir.route;

import dev.weir.policy.Route;
import dev.weir.request.IpAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives each client its side of a weighted {@code to}, by weighted rendezvous hashing: the client
 * draws a lot for each upstream's name, and the best lot, scaled by its weight, wins. A weight
 * scales only its own side's lots, so raising it moves clients only to that side. Nothing is seeded
 * and the arithmetic is strict, so every node agrees, always.
 */
public final class TrafficSplit {
  private final long[] names;
  private final int[] weights;

  public TrafficSplit(List<Route.UpstreamShare> shares) {
    names = shares.stream().mapToLong(share -> hash(share.upstream())).toArray();
    weights = shares.stream().mapToInt(Route.UpstreamShare::weight).toArray();
  }

  /**
   * The index of a client's share. It goes by the client's name or else its address, IPv6 by its
   * /64.
   */
  public int shareOf(@Nullable String client, IpAddress address) {
    long clientHash =
        client != null ? hash(client) : mix(address.isV4() ? address.low() : address.high());
    int best = 0;
    double bestLot = 0;
    for (int i = 0; i < names.length; i++) {
      double uniform = ((mix(clientHash ^ names[i]) >>> 12) + 0.5) * 0x1p-52;
      double lot = weights[i] / -StrictMath.log(uniform);
      if (lot > bestLot) {
        best = i;
        bestLot = lot;
      }
    }
    return best;
  }

  /** FNV-1a. */
  private static long hash(String text) {
    long hash = 0xcbf29ce484222325L;
    for (int i = 0; i < text.length(); i++) {
      hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
    }
    return mix(hash);
  }

  /** SplitMix64's last step. */
  private static long mix(long bits) {
    long z = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
    return z ^ (z >>> 31);
  }
}
