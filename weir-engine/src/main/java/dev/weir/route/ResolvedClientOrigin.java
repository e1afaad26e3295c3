package dev.weir.route;

import dev.weir.request.IpAddress;

/**
 * Where a request came from.
 *
 * @param isProxy whether the address is a trusted proxy's own, because none named a client; such an
 *     address counts as {@code ip} but never satisfies {@code ips}
 * @param isSecure whether the client used HTTPS, to Weir or to a trusted proxy
 */
public record ResolvedClientOrigin(IpAddress address, boolean isProxy, boolean isSecure) {
  /** The origin of a request over plain HTTP. */
  public ResolvedClientOrigin(IpAddress address, boolean isProxy) {
    this(address, isProxy, false);
  }

  public String scheme() {
    return isSecure ? "https" : "http";
  }
}
