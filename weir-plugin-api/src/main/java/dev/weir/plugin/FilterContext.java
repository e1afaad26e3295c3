package dev.weir.plugin;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One request, as all of its filters see it. Use it only inside a filter's methods and steps. */
public interface FilterContext {
  Request request();

  /** The name of the request's route, or an empty string if it has none. */
  String route();

  /** The request's {@code X-Request-Id}. */
  String requestId();

  /** The client's name, if an API key, a verified token or a filter has established it. */
  @Nullable String client();

  /**
   * Names the client, for {@code per: client}, plans and weights. Limits see it if it is set in
   * {@link Filter#onRequest}.
   */
  void setClient(String name);

  /** A claim of the request's token, if the policy's {@code jwt} has verified one. */
  @Nullable String claim(String name);

  /** A value that a filter has set for this request. */
  @Nullable String attribute(String name);

  /**
   * Sets a value for later filters, and for limits that are {@code per: attribute:NAME}. Limits see
   * it if it is set in {@link Filter#onRequest}.
   */
  void setAttribute(String name, String value);

  /** The object of this class that {@link #setState} has kept for the request. */
  <T> @Nullable T state(Class<T> type);

  /** Keeps an object for a later phase of the request, in place of any other of its class. */
  void setState(Object state);

  /**
   * Sends a subrequest through the upstream's connection pool, under its timeouts. If no response
   * comes, or its body is over 1 MB, the result is a response with the status 502, 503 or 504.
   */
  CompletionStage<Response> send(Subrequest request);

  /**
   * Runs work that may block on one of this filter's 16 threads. The work must not use this
   * context. If 1,000 tasks are waiting already, the stage fails and the request gets a 503.
   */
  <T> CompletionStage<T> runBlocking(Callable<T> work);
}
