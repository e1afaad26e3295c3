package dev.weir.policy;

import dev.weir.request.IpNetwork;
import java.util.List;

/** Whose {@code X-Forwarded-For} is believed: these networks, or else the nearest so many hops. */
public record TrustedProxies(List<IpNetwork> networks, int hops) {
  public static final TrustedProxies NONE = new TrustedProxies(List.of(), 0);
}
