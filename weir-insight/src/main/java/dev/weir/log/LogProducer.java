package dev.weir.log;

import java.util.Set;

/** The programs whose logs are read, and the habits in which they differ. */
enum LogProducer {
  WEIR(3),
  CADDY(6),
  KONG(3),
  ENVOY(3),
  NGINX(6),
  ALB(6);

  private static final Set<String> CREDENTIALS = Set.of("authorization", "proxy-authorization");

  private final int microsDigits;

  LogProducer(int microsDigits) {
    this.microsDigits = microsDigits;
  }

  /** One unit of its durations is ten to this power, in microseconds. */
  int microsDigits() {
    return microsDigits;
  }

  /** The status that it logs when the client hangs up. */
  int clientClosed() {
    return this == ALB ? 460 : LogEntry.HUNG_UP;
  }

  /** Whether it writes {@code -}, or nothing, for what a request lacks. */
  boolean writesBlanks() {
    return this == ENVOY || this == NGINX || this == ALB;
  }

  /** Whether it hides this header's value unless told otherwise. */
  boolean redacts(String header) {
    return CREDENTIALS.contains(header) || (this == CADDY && header.equals("cookie"));
  }
}
