package dev.weir.gateway.cache;

import dev.weir.request.IpAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who a request is from, beyond what its headers say.
 *
 * @param identity what Weir has established of the client, or told the upstream about it; null if
 *     nothing. It may hold a secret
 * @param supplied by lower-case name, the values that {@code set_headers} takes from the client
 */
public record CacheClient(
    IpAddress address, @Nullable String identity, Map<String, String> supplied) {
  CacheClient(IpAddress address) {
    this(address, null, Map.of());
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
