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

  Trouble(String cause) {
    super(cause, null, false, false);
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

  static String describe(Throwable failure) {
    Throwable root = root(failure);
    String reply = reply(root);
    if (root instanceof Trouble) {
      return String.valueOf(root.getMessage());
    } else if (!reply.isEmpty()) {
      return describe(reply);
    } else if (root instanceof UnknownHostException) {
      return "its name does not resolve";
    } else if (root instanceof ConnectException) {
      return "nothing accepts connections there";
    } else if (root instanceof GeneralSecurityException) {
      return "its certificate is not trusted (" + root.getMessage() + "); see 'store.ca'";
    } else if (root instanceof SSLException) {
      return "the TLS handshake failed; check that this port speaks TLS and asks for no client certificate";
    }
    return "the connection closed or stayed silent; if that lasts, check the port and whether it needs rediss:// or redis://";
  }

  private static String describe(String reply) {
    if (reply.startsWith("WRONGPASS") || reply.contains("invalid password")) {
      return "the user or password is wrong";
    } else if (reply.startsWith("NOAUTH")) {
      return "it needs a password";
    } else if (reply.contains("without any password configured")) {
      return "it has no password, but the URL gives one";
    }
    // Redis repeats the arguments of a command that it does not know, which may be AUTH.
    return "it answers " + reply.replaceFirst("(,? with args beginning| script: ).*", "");
  }

  private static Throwable root(Throwable failure) {
    Throwable cause = failure.getCause();
    return cause == null || failure instanceof UnknownHostException ? failure : root(cause);
  }
}
