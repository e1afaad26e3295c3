package dev.weir.policy;

import dev.weir.request.IpNetwork;
import java.util.List;

/**
 * Whose word on the client is believed: these networks, or else the nearest so many hops.
 *
 * @param header where they give its address, as the policy spells it
 */
public record TrustedProxies(List<IpNetwork> networks, int hops, String header) {
  public static final String USUAL_HEADER = "X-Forwarded-For";
  public static final TrustedProxies NONE = new TrustedProxies(List.of(), 0);

  public TrustedProxies {
    header = header.equalsIgnoreCase(USUAL_HEADER) ? USUAL_HEADER : header;
  }

  public TrustedProxies(List<IpNetwork> networks, int hops) {
    this(networks, hops, USUAL_HEADER);
  }
}
