package dev.weir.redis.link;

import io.lettuce.core.RedisCommandExecutionException;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;

/** Why a call got no answer, in words that an operator can act on. */
final class Trouble extends RuntimeException {
  /** Errors about the server, not about one call. Redis 6 wraps those that a script met. */
  private static final Pattern OUTAGE =
      Pattern.compile(
          "(^|-)(READONLY|LOADING|OOM|BUSY|CLUSTERDOWN|MASTERDOWN|MISCONF|NOREPLICAS|NOAUTH|NOPERM) ");

  /** The policy is at fault, so waiting will not help. */
  final boolean inSettings;

  Trouble(String cause) {
    this(cause, false);
  }

  Trouble(String cause, boolean inSettings) {
    super(cause, null, false, false);
    this.inSettings = inSettings;
  }

  /** The error that Redis answered with; empty if the failure is of another kind. */
  static String reply(Throwable failure) {
    return root(failure) instanceof RedisCommandExecutionException error
        ? String.valueOf(error.getMessage())
        : "";
  }

  static boolean isOutage(String reply) {
    return OUTAGE.matcher(reply).find();
  }

  static Trouble of(Throwable failure) {
    Throwable root = root(failure);
    String reply = reply(root);
    if (root instanceof Trouble known) {
      return known;
    } else if (!reply.isEmpty()) {
      return of(reply);
    } else if (root instanceof UnknownHostException) {
      return new Trouble("its name does not resolve");
    } else if (root instanceof ConnectException) {
      return new Trouble("nothing accepts connections there");
    } else if (root instanceof GeneralSecurityException) {
      return new Trouble(
          "its certificate is not trusted (" + root.getMessage() + "); see 'store.ca'", true);
    } else if (root instanceof SSLException) {
      return new Trouble(
          "the TLS handshake failed; check that this port speaks TLS and asks for no client certificate");
    }
    return new Trouble(
        "the connection closed or stayed silent; if that lasts, check the port and whether it needs rediss:// or redis://");
  }

  private static Trouble of(String reply) {
    if (reply.startsWith("WRONGPASS") || reply.contains("invalid password")) {
      return new Trouble("the user or password is wrong", true);
    } else if (reply.startsWith("NOAUTH")) {
      return new Trouble("it needs a password", true);
    } else if (reply.contains("without any password configured")) {
      return new Trouble("it has no password, but the URL gives one", true);
    }
    // Redis repeats the arguments of a command that it does not know, which may be AUTH.
    return new Trouble(
        "it answers " + reply.replaceFirst("(,? with args beginning| script: ).*", ""));
  }

  private static Throwable root(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null || failure instanceof UnknownHostException ? failure : root(cause);
  }
}
