package dev.weir.identity;

import dev.weir.limit.KeyHashSeed;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a log may say of a request's keys: enough to tell clients apart as the limits do, and
 * nothing that they sent. The hashes are keyed, since a password or a phone number is easy to find
 * from its plain hash. Thread-safe.
 */
public final class LogSafeLimitKeys {
  /** In place of a hash: the header, parameter or cookie was sent with different values. */
  public static final String AMBIGUOUS = "#ambiguous";

  private final KeyHashSeed seed;
  private final List<String> names;
  private final List<HeaderQueryOrCookieReader> fields = new ArrayList<>();

  /** Records each header, cookie and query parameter that any limit of the policy counts by. */
  public LogSafeLimitKeys(Policy policy, KeyHashSeed seed) {
    this.seed = seed;
    Map<String, RequestAttribute> sources = new TreeMap<>();
    Stream.concat(
            policy.limits().stream(),
            policy.routes().stream().flatMap(route -> route.limits().stream()))
        .flatMap(limit -> limit.per().stream())
        .filter(RequestAttribute::isField)
        .forEach(source -> sources.put(source.fieldName(), source));
    names = List.copyOf(sources.keySet());
    sources.values().forEach(source -> fields.add(new HeaderQueryOrCookieReader(source)));
  }

  /** Whether a client's name or plan is known only on the routes that verify tokens. */
  public static boolean needsToken(ClientSettings clients) {
    return clients.sources().stream()
        .anyMatch(source -> source.kind() == RequestAttribute.AttributeKind.CLAIM);
  }

  /** The {@link RequestAttribute#fieldName} of each key. */
  public List<String> names() {
    return names;
  }

  /** The hash of the key at this place in {@link #names}, or null if the request lacks it. */
  public @Nullable String key(int index, LimitKeyInputs inputs) {
    return hashed(fields.get(index).read(inputs.request(), inputs.target()));
  }

  /** The client's name if it is authenticated, else its hash; null for no client. */
  public @Nullable String client(LimitKeyInputs inputs) {
    ClientIdentity client = inputs.client();
    return client.isVouchedFor() ? client.name() : hashed(client.key());
  }

  /** Tells one seed's hashes from another's, and nothing of the seed. */
  public String seedId() {
    return HexFormat.of().toHexDigits((int) seed.hash(1, 0, ""));
  }

  private @Nullable String hashed(@Nullable CharSequence value) {
    if (value == null) {
      return null;
    }
    return HeaderQueryOrCookieReader.isAmbiguous(value)
        ? AMBIGUOUS
        : "#" + HexFormat.of().toHexDigits(seed.hash(0, 0, value));
  }
}
