package dev.weir.route;

import dev.weir.request.IpAddress;

/**
 * Where a request came from.
 *
 * @param isProxy whether the address is a trusted proxy's own, because none named a client; such an
 *     address counts as {@code ip} but never satisfies {@code ips}
 */
public record RequestOrigin(IpAddress address, boolean isProxy) {}
