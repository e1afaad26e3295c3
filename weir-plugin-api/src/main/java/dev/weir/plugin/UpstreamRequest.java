package dev.weir.plugin;

import java.util.function.Supplier;

/** The request that an upstream is about to be sent, after the route's own changes to it. */
public interface UpstreamRequest {
  String method();

  void setMethod(String method);

  /** The path and query, percent-encoded. */
  String target();

  /** Sets the path and query, which must start with a slash and be percent-encoded. */
  void setTarget(String target);

  /** These include {@code Host}, unless each server is to be sent its own name. */
  Headers headers();

  /** Sends these bytes in place of the client's body. */
  void setBody(byte[] body);

  /** Changes the body as it streams. Each attempt takes a new transformer, and is sent chunked. */
  void transformBody(Supplier<BodyTransformer> transformers);
}
