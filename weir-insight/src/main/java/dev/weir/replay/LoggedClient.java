package dev.weir.replay;

import dev.weir.request.IpAddress;
import org.jspecify.annotations.Nullable;

/**
 * Who sent a request, as limits count it: behind any trusted proxies, and by /64 for IPv6.
 *
 * @param name what a log that has names for addresses calls it
 */
public record LoggedClient(IpAddress address, @Nullable String name) {
  public LoggedClient {
    address = address.clientNetwork();
  }

  /** Such as {@code 192.0.2.1}, {@code 2001:db8::/64} or {@code crawler.example}. */
  @Override
  public String toString() {
    return name != null ? name : address.clientText();
  }
}
