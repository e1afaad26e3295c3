package dev.weir.policy;

import dev.weir.limit.Rate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One way to respond to a request that a route's upstream cannot. */
public sealed interface Fallback {
  /** Whether it needs to know a request's named client. */
  default boolean readsClient() {
    return false;
  }

  /**
   * The last good response. A route has at most one.
   *
   * @param fleet whether its entries are also kept in the store, if the policy has one
   */
  record Cache(Duration maxAge, boolean shared, boolean fleet) implements Fallback {}

  /**
   * Another upstream, or another path.
   *
   * @param setHeaders as in {@link RequestTransform}, over the route's: the entry's own, and a
   *     removal of each credential that is not for this upstream
   */
  record To(String upstream, @Nullable String rewrite, Map<String, String> setHeaders)
      implements Fallback {}

  /**
   * A RabbitMQ queue. Routes that name the same broker and queue have equal records.
   *
   * @param amqp the broker's URL, which holds its password
   * @param shownName the name for logs and metrics, with any reference as it was written
   * @param keepHeaders in lower case, sorted
   * @param dropHeaders the same, where {@code *} stands for every credential that is not kept
   * @param pace at least one in its period
   */
  record Queue(
      String amqp,
      String name,
      String shownName,
      boolean redeliver,
      List<String> keepHeaders,
      List<String> dropHeaders,
      Rate pace,
      int maxMessages,
      int maxAttempts,
      Redactor redactor)
      implements Fallback {
    /** Whether a header or parameter of this name is likely to prove who sent a write. */
    public static boolean namesSecret(String name) {
      return SecretKeyNames.namesCredential(name) && !name.equalsIgnoreCase("idempotency-key");
    }

    @Override
    public boolean readsClient() {
      return true;
    }

    @Override
    public String toString() {
      return "queue " + shownName;
    }
  }

  /** A fixed response. Without an {@code on}, it is the last of its list. */
  record Fixed(FixedResponse response) implements Fallback {}
}
