package dev.weir.policy;

import java.time.Duration;
import java.util.List;

/**
 * Which pages on other origins may read a route's responses.
 *
 * @param origins as browsers send them, in lower case and with no default port; or with {@code *.}
 *     before a domain; or {@code *} alone
 * @param credentials never true with {@code *}
 * @param methods in upper case; empty for whatever a preflight asks
 * @param headers in lower case; empty for whatever a preflight asks
 * @param expose the response headers that a page may read, in lower case
 */
public record CorsSettings(
    List<String> origins,
    boolean credentials,
    List<String> methods,
    List<String> headers,
    List<String> expose,
    Duration maxAge) {}
