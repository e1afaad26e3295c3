package dev.weir.plugin;

import org.jspecify.annotations.Nullable;

/** The client's request. */
public interface Request {
  String method();

  /** {@code http} or {@code https}, as the client used it, to Weir or to a trusted proxy. */
  String scheme();

  /** The {@code Host}, with any port. */
  @Nullable String host();

  /** The path and query, exactly as they were sent. */
  String target();

  /** The path as routes see it: decoded and normalized. Base decisions on this, not the target. */
  String path();

  /** The first value of a query parameter, decoded. */
  @Nullable String query(String name);

  /** The value of a parameter of the route's path, such as {@code id} in {@code /users/{id}}. */
  @Nullable String pathParameter(String name);

  /** Changes made in {@link Filter#onRequest} are seen by limits, and by the upstream. */
  Headers headers();

  /** The client's IP address, as seen through the policy's {@code trusted_proxies}. */
  String clientAddress();

  /** The declared length of the body: 0 for none, and -1 if it is not known. */
  long contentLength();
}
