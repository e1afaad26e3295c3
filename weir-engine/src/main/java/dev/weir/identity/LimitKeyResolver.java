package dev.weir.identity;

import dev.weir.limit.KeyHashSeed;
import dev.weir.policy.Limit.OnMissingKey;
import dev.weir.policy.RequestAttribute;
import dev.weir.request.HostNormalizer;
import dev.weir.request.IpAddress;
import dev.weir.request.Latin1Text;
import dev.weir.request.Sha256;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A limit's {@code per} and {@code missing}, compiled: which counter a request belongs to.
 * Thread-safe.
 *
 * <p>Each part is hashed together with the hash so far and a tag for its type. So no text can move
 * from one part to the next, or pass for an address.
 */
public final class LimitKeyResolver {
  /** In place of a fingerprint: the limit does not apply to this request. */
  public static final long SKIP = 0;

  /** In place of a fingerprint: the request lacks the key, and must be refused for that. */
  public static final long REFUSE = 1;

  private static final long FIRST_FINGERPRINT = 2;

  private static final int TEXT = 1;
  private static final int IPV4 = 2;
  private static final int IPV6 = 3;
  private static final int NOTHING = 4;
  private static final int STAND_IN = 5;

  /** Starts an address that is counted in place of a part that the request lacks. */
  private static final String BY_ADDRESS = "ip:";

  private static final int LONGEST_LABEL = 100;

  private record KeySource(RequestAttribute source, @Nullable HeaderQueryOrCookieReader field) {}

  private final KeySource[] parts;
  private final OnMissingKey missing;
  private final KeyHashSeed seed;

  public LimitKeyResolver(List<RequestAttribute> per, OnMissingKey missing, KeyHashSeed seed) {
    this.parts = per.stream().map(LimitKeyResolver::part).toArray(KeySource[]::new);
    this.missing = missing;
    this.seed = seed;
  }

  private static KeySource part(RequestAttribute source) {
    return switch (source.kind()) {
      case HEADER, QUERY, COOKIE, API_KEY, API_KEY_QUERY ->
          new KeySource(source, new HeaderQueryOrCookieReader(source));
      case IP, CLIENT, ROUTE, PATH, METHOD, HOST, PARAM, CLAIM, BODY, ATTRIBUTE ->
          new KeySource(source, null);
    };
  }

  /** The key's 64-bit fingerprint, or else {@link #SKIP} or {@link #REFUSE}. */
  public long fingerprint(LimitKeyInputs inputs) {
    long hash = FIRST_FINGERPRINT;
    for (KeySource part : parts) {
      CharSequence value = read(part, inputs);
      OnMissingKey standIn = standIn(part, value, inputs);
      if (standIn == OnMissingKey.SKIP || standIn == OnMissingKey.REFUSE) {
        return standIn == OnMissingKey.SKIP ? SKIP : REFUSE;
      } else if (standIn == OnMissingKey.IP) {
        hash = withAddress(hash, inputs.address());
      } else {
        hash = withText(hash, value);
      }
    }
    return finish(hash);
  }

  /**
   * The fingerprint of a key that a person has typed, with a value for each part.
   *
   * @throws IllegalArgumentException if an address is not one
   */
  public long fingerprint(List<String> values, boolean caseSensitive) {
    long hash = FIRST_FINGERPRINT;
    for (int i = 0; i < parts.length; i++) {
      String value = values.get(i).trim();
      RequestAttribute.AttributeKind kind = parts[i].source.kind();
      if (kind == RequestAttribute.AttributeKind.IP || value.startsWith(BY_ADDRESS)) {
        hash = withAddress(hash, IpAddress.parse(value.replaceAll("^" + BY_ADDRESS + "|/64$", "")));
      } else {
        HeaderQueryOrCookieReader field = parts[i].field;
        String text = asCounted(kind, value, caseSensitive);
        hash = withText(hash, field == null ? text : field.canonical(text));
      }
    }
    return finish(hash);
  }

  /** The fingerprint of one of so many counters that stand in for a client's invented keys. */
  public long standIn(long fingerprint, long client, int standIns) {
    return finish(seed.hash(client + STAND_IN, Math.floorMod(fingerprint, standIns), ""));
  }

  /** The key in one short line that holds no secret. It may hold a client's own text. */
  public String label(LimitKeyInputs inputs) {
    StringJoiner label = new StringJoiner(", ");
    for (KeySource part : parts) {
      OnMissingKey standIn = standIn(part, read(part, inputs), inputs);
      if (standIn == null || part.source.kind() == RequestAttribute.AttributeKind.IP) {
        String text = describe(part, inputs);
        label.add(text.length() > LONGEST_LABEL ? text.substring(0, LONGEST_LABEL) + "..." : text);
      } else {
        label.add(
            standIn == OnMissingKey.IP ? BY_ADDRESS + inputs.address().clientText() : "(missing)");
      }
    }
    return label.toString();
  }

  /** The key's parts, as a policy writes them. */
  public List<String> sources() {
    return Arrays.stream(parts).map(part -> part.source.label()).toList();
  }

  /** The key's parts, in order; none for a limit with one counter. */
  public List<LimitKeyPart> describe(LimitKeyInputs inputs) {
    return Arrays.stream(parts)
        .map(part -> new LimitKeyPart(part.source.label(), describe(part, inputs)))
        .toList();
  }

  private long withAddress(long hash, IpAddress address) {
    boolean v4 = address.isV4();
    return seed.hash(hash + (v4 ? IPV4 : IPV6), v4 ? address.low() : address.high(), "");
  }

  private long withText(long hash, @Nullable CharSequence value) {
    return seed.hash(hash + (value == null ? NOTHING : TEXT), 0, value == null ? "" : value);
  }

  private static long finish(long hash) {
    return hash == SKIP || hash == REFUSE ? hash + FIRST_FINGERPRINT : hash;
  }

  /** A typed value, as {@link #read} would give it. */
  private static String asCounted(
      RequestAttribute.AttributeKind kind, String value, boolean caseSensitive) {
    return switch (kind) {
      case HEADER, COOKIE, API_KEY -> Latin1Text.toBytes(value);
      case PATH, PARAM -> caseSensitive ? value : Latin1Text.fold(value);
      case BODY -> Latin1Text.fold(value);
      case METHOD -> method(value);
      case HOST -> HostNormalizer.normalize(value);
      case IP, CLIENT, ROUTE, QUERY, API_KEY_QUERY, CLAIM, ATTRIBUTE -> value;
    };
  }

  private String describe(KeySource part, LimitKeyInputs inputs) {
    CharSequence value = read(part, inputs);
    OnMissingKey standIn = standIn(part, value, inputs);
    if (standIn == null) {
      boolean client = part.source.kind() == RequestAttribute.AttributeKind.CLIENT;
      String text = String.valueOf(client ? inputs.client().shownName() : value);
      boolean maybeSecret =
          part.field != null
              || part.source.kind() == RequestAttribute.AttributeKind.BODY
              || part.source.kind() == RequestAttribute.AttributeKind.ATTRIBUTE;
      return maybeSecret ? Sha256.shown(text) : text;
    }
    if (part.source.kind() == RequestAttribute.AttributeKind.IP) {
      return inputs.address().clientText();
    }
    return (value == null ? "missing, so " : "sent with different values, so ")
        + switch (standIn) {
          case IP -> "counted by address " + inputs.address().clientText();
          case SHARED -> "counted with all others that lack it";
          case SKIP -> "the limit is skipped";
          case REFUSE -> "the request is refused";
        };
  }

  /**
   * The part's text, in the terms of {@link HeaderQueryOrCookieReader#read}. An address is not
   * text.
   */
  private static @Nullable CharSequence read(KeySource part, LimitKeyInputs inputs) {
    if (part.field != null) {
      return part.field.read(inputs.request(), inputs.target());
    }
    String text =
        switch (part.source.kind()) {
          case CLIENT -> inputs.client().key();
          case ROUTE -> inputs.routeName();
          case PATH -> inputs.target().path(inputs.caseSensitive());
          case METHOD -> method(inputs.request().method());
          case HOST -> HostNormalizer.normalize(inputs.request().host());
          case PARAM -> param(inputs, part.source.name());
          case CLAIM -> TokenReader.claim(inputs.claims(), part.source.name());
          case BODY -> body(inputs.bodyValues(part.source.name()));
          case ATTRIBUTE -> inputs.attribute(part.source.name());
          default -> null;
        };
    return text == null || text.isBlank() ? null : text;
  }

  /** What is counted in place of the part's text; null if the text is good. */
  private @Nullable OnMissingKey standIn(
      KeySource part, @Nullable CharSequence value, LimitKeyInputs inputs) {
    if (value == null) {
      return part.source.kind() == RequestAttribute.AttributeKind.IP ? OnMissingKey.IP : missing;
    }
    if (HeaderQueryOrCookieReader.isAmbiguous(value)) {
      // A body's key guards an account against many addresses, so each must not earn a counter.
      OnMissingKey counted =
          part.source.kind() == RequestAttribute.AttributeKind.BODY
              ? OnMissingKey.SHARED
              : OnMissingKey.IP;
      // A backend would believe one of two credentials, whose user must not gain an allowance.
      boolean refused =
          missing == OnMissingKey.REFUSE
              || HeaderQueryOrCookieReader.hasConflictingAuthorization(
                  inputs.request(), inputs.target());
      return refused ? OnMissingKey.REFUSE : counted;
    }
    return null;
  }

  private static String method(String sent) {
    String method = sent.toUpperCase(Locale.ROOT);
    return method.equals("HEAD") ? "GET" : method;
  }

  private static @Nullable String param(LimitKeyInputs inputs, String name) {
    String value = inputs.param(name);
    return value == null || inputs.caseSensitive() ? value : Latin1Text.fold(value);
  }

  /** Accounts are commonly found without regard to case, so each spelling is not a new key. */
  private static @Nullable String body(List<String> values) {
    CharSequence sole =
        HeaderQueryOrCookieReader.sole(values.stream().map(Latin1Text::fold).iterator());
    return sole == null ? null : sole.toString();
  }
}
