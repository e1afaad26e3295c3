package dev.weir.redis.client;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Why a call got no reply, in words that an operator can act on. */
final class RedisCallException extends RuntimeException {
  /** Errors about the server, not about one call. Redis 6 wraps those that a script met. */
  private static final Pattern OUTAGE =
      Pattern.compile(
          "(^|-)(READONLY|LOADING|BUSY|CLUSTERDOWN|MASTERDOWN|MISCONF|NOREPLICAS|NOAUTH|NOPERM) ");

  /** The policy is at fault, so waiting will not help. */
  final boolean isMisconfiguration;

  RedisCallException(String cause) {
    this(cause, false);
  }

  RedisCallException(String cause, boolean isMisconfiguration) {
    super(cause, null, false, false);
    this.isMisconfiguration = isMisconfiguration;
  }

  /** The error that Redis replied with; empty if the failure is of another kind. */
  static String reply(Throwable failure) {
    return root(failure) instanceof RedisErrorException error
        ? String.valueOf(error.getMessage())
        : "";
  }

  static boolean isOutage(String reply) {
    return OUTAGE.matcher(reply).find();
  }

  /** Whether the call did not run, and the client's own connection knows how to go on. */
  static boolean isRedirect(String reply) {
    return Stream.of("MOVED ", "ASK ", "TRYAGAIN", "NOSCRIPT").anyMatch(reply::startsWith);
  }

  /**
   * Whether Redis refused the call's first write for want of memory, so that it changed nothing.
   */
  static boolean isOutOfMemory(String reply) {
    return reply.contains("OOM command not allowed");
  }

  static RedisCallException of(Throwable failure) {
    Throwable root = root(failure);
    String reply = reply(root);
    if (root instanceof RedisCallException known) {
      return known;
    } else if (!reply.isEmpty()) {
      return of(reply);
    } else if (root instanceof UnknownHostException) {
      return new RedisCallException("its name does not resolve");
    } else if (root instanceof ConnectException) {
      return new RedisCallException("nothing accepts connections there");
    } else if (root instanceof GeneralSecurityException) {
      return new RedisCallException(
          "its certificate is not trusted (" + root.getMessage() + "); see 'store.ca'", true);
    } else if (root instanceof SSLException) {
      return new RedisCallException(
          "the TLS handshake failed; check that this port speaks TLS and asks for no client certificate");
    }
    return new RedisCallException(
        "the connection closed or stayed silent; if that lasts, check the port and whether it needs rediss:// or redis://");
  }

  private static RedisCallException of(String reply) {
    if (reply.startsWith("WRONGPASS") || reply.contains("invalid password")) {
      return new RedisCallException("the user or password is wrong", true);
    } else if (reply.startsWith("NOAUTH")) {
      return new RedisCallException("it needs a password", true);
    } else if (reply.contains("without any password configured")) {
      return new RedisCallException("it has no password, but the URL gives one", true);
    }
    // Redis repeats the arguments of a command that it does not know, which may be AUTH.
    return new RedisCallException(
        "it responds " + reply.replaceFirst("(,? with args beginning| script: ).*", ""));
  }

  private static Throwable root(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null || failure instanceof UnknownHostException ? failure : root(cause);
  }
}
