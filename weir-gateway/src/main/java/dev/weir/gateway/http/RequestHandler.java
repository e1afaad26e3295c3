package dev.weir.gateway.http;

/** What a port does with its requests. */
public interface RequestHandler {
  /** Starts on a request whose head is sound. */
  void serve(RequestHead request, ClientStream caller);

  /** Answers a request that could not be read. */
  default void reject(ProblemResponse problem, ClientStream caller) {
    problem.answer().send(caller);
  }
}
