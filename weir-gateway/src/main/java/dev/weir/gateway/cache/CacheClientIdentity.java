package dev.weir.gateway.cache;

import dev.weir.request.IpAddress;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a request's keys hold beyond its URL and its headers.
 *
 * @param identity what Weir has established of the client, or told the upstream about it; null if
 *     nothing. It may hold a secret
 * @param supplied by lower-case name, the values that {@code set_headers} takes from the client
 * @param overrides a line for each header that may change which resource is asked for. Even a
 *     public response serves only requests that have the same
 */
public record CacheClientIdentity(
    IpAddress address, @Nullable String identity, Map<String, String> supplied, String overrides) {
  CacheClientIdentity(IpAddress address) {
    this(address, null, Map.of(), "");
  }

  CacheClientIdentity withOverride(CharSequence name, String value) {
    return new CacheClientIdentity(
        address, identity, supplied, overrides + "with " + name + ':' + value + '\n');
  }

  @Override
  public String toString() {
    return address.toString();
  }
}
