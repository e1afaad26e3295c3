package dev.weir.bench.soak;

/** What must hold at the end of a soak. */
enum Check {
  LIMITS("No limit was exceeded beyond its bound"),
  ANSWERS("Each request got one answer, its own"),
  QUEUE("Each 202 was delivered from the queue"),
  PERMITS("No permit leaked"),
  BUFFERS("No buffer leaked"),
  DESCRIPTORS("No descriptor leaked"),
  LOGS("No stack trace, and a clean exit");

  final String promise;

  Check(String promise) {
    this.promise = promise;
  }
}
