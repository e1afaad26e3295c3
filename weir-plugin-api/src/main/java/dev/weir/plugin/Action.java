package dev.weir.plugin;

import java.util.concurrent.CompletionStage;

/**
 * What a filter wants done with a request: continue, respond, or pause until something is ready.
 */
public sealed interface Action {
  /** Passes the request to the next filter. */
  Action CONTINUE = new Continue();

  /** The rest of a filter's work, after a pause. It runs on the request's event loop. */
  @FunctionalInterface
  interface Step<T> {
    Action apply(T value) throws Exception;
  }

  /** Ends the request with this response. Later filters see only its {@code onResponse}. */
  static Action respond(Response response) {
    return new Respond(response);
  }

  /** Ends the request with a status and a line of plain text. */
  static Action respond(int status, String text) {
    return respond(Response.text(status, text));
  }

  /**
   * Pauses until the stage completes, on any thread. If it fails, the request gets a 500. If the
   * client leaves first, {@code then} does not run.
   */
  static <T> Action await(CompletionStage<T> stage, Step<? super T> then) {
    return new Await<>(stage, then);
  }

  /**
   * Pauses until the request's whole body has arrived. The upstream still gets the body. One that
   * is larger than the route's {@code max_buffer}, or is a gRPC stream, gets a 413.
   */
  static Action readBody(Step<byte[]> then) {
    return readBody(then, respond(413, "The request's body is too large for this route to read."));
  }

  /** The same, with what to do instead if the body cannot be had. */
  static Action readBody(Step<byte[]> then, Action otherwise) {
    return new ReadBody(then, otherwise);
  }

  /**
   * In {@link Filter#onFailure}, sends the request to another upstream. It continues instead if the
   * request {@linkplain Failure#canResend cannot be sent again}, or if that upstream fails too.
   */
  static Action forwardTo(UpstreamRef upstream) {
    return new Forward(upstream);
  }

  /** See {@link #CONTINUE}. */
  record Continue() implements Action {}

  /** See {@link Action#respond}. */
  record Respond(Response response) implements Action {}

  /** See {@link Action#await}. */
  record Await<T>(CompletionStage<T> stage, Step<? super T> then) implements Action {}

  /** See {@link Action#readBody}. */
  record ReadBody(Step<byte[]> then, Action otherwise) implements Action {}

  /** See {@link Action#forwardTo}. */
  record Forward(UpstreamRef upstream) implements Action {}
}
