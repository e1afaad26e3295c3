package dev.weir.gateway.stream;

/** What a port does with its requests. */
public interface Service {
  /** Starts on a request whose head is sound. */
  void serve(RequestHead request, CallerStream caller);

  /** Answers a request that could not be read. */
  default void reject(Problem problem, CallerStream caller) {
    problem.answer().send(caller);
  }
}
