package dev.weir.plugin.queue;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A queued request without its body. The target and the headers have one char for each byte sent.
 *
 * @param secure whether it arrived over TLS
 * @param headers by their names in lower case
 * @param address the client's IP address
 * @param client the named client, if any
 * @param placeholders what the request gave for placeholders in its route's {@code set_headers}, by
 *     the text between their braces
 */
public record QueuedWrite(
    String id,
    Instant queuedAt,
    String route,
    String method,
    String target,
    @Nullable String host,
    boolean secure,
    Map<String, String> headers,
    String address,
    @Nullable String client,
    Map<String, String> placeholders) {}
