package dev.weir.gateway.upstream;

import dev.weir.gateway.logging.ExceptionCauseChain;
import org.jspecify.annotations.Nullable;

/**
 * Why a connection failed, in Weir's own words. An exception's message is never passed on, since it
 * holds hosts and addresses that may have come from the environment.
 */
final class ConnectionErrors {
  static final String TOO_SLOW = "it did not take a connection within timeouts.connect";
  static final String NO_HTTP2 =
      "it does not speak HTTP/2, which gRPC and 'protocol: http2' need; see 'protocol'";

  private ConnectionErrors() {}

  static String ofSocket(Throwable fault) {
    ExceptionCauseChain chain = new ExceptionCauseChain(fault);
    if (chain.says("refused")) {
      return "it refused the connection";
    }
    if (chain.says("unreachable", "no route")) {
      return "there is no route to it";
    }
    return "the connection could not be opened";
  }

  /** What this process or machine has run out of, if that is why; no server is to blame then. */
  static @Nullable String shortageOf(Throwable fault) {
    ExceptionCauseChain chain = new ExceptionCauseChain(fault);
    if (chain.says("too many open files")) {
      return "Weir has too many open files; raise its limit with ulimit -n";
    }
    if (chain.says("no buffer space", "cannot allocate memory")) {
      return "this machine has no memory left for a connection";
    }
    // The same error means that an IPv6 address cannot be reached from this machine at all.
    if (chain.says("assign requested address") && !chain.says("[")) {
      return "this machine has no port left to connect from";
    }
    return null;
  }
}
