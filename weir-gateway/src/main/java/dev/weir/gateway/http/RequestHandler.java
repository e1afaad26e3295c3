package dev.weir.gateway.http;

/** What a port does with its requests. */
public interface RequestHandler {
  /** Starts on a request whose header section is sound. */
  void serve(RequestHead request, ClientStream client);

  /** Answers a request that could not be read. */
  default void reject(ProblemResponse problem, ClientStream client) {
    problem.toResponse().send(client);
  }
}
