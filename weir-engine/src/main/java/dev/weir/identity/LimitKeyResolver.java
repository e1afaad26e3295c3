package dev.weir.identity;

import dev.weir.policy.Limit.Missing;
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

  private record Part(RequestAttribute source, @Nullable RequestField field) {}

  private final Part[] parts;
  private final Missing missing;
  private final KeySeed seed;

  public LimitKeyResolver(List<RequestAttribute> per, Missing missing, KeySeed seed) {
    this.parts = per.stream().map(LimitKeyResolver::part).toArray(Part[]::new);
    this.missing = missing;
    this.seed = seed;
  }

  private static Part part(RequestAttribute source) {
    return switch (source.kind()) {
      case HEADER, QUERY, COOKIE, API_KEY -> new Part(source, new RequestField(source));
      case IP, CLIENT, ROUTE, PATH, METHOD, HOST, PARAM, CLAIM, BODY, ATTRIBUTE ->
          new Part(source, null);
    };
  }

  /** The key's 64-bit fingerprint, or else {@link #SKIP} or {@link #REFUSE}. */
  public long fingerprint(KeyInputs facts) {
    long hash = FIRST_FINGERPRINT;
    for (Part part : parts) {
      CharSequence value = read(part, facts);
      Missing standIn = standIn(part, value, facts);
      if (standIn == Missing.SKIP || standIn == Missing.REFUSE) {
        return standIn == Missing.SKIP ? SKIP : REFUSE;
      } else if (standIn == Missing.IP) {
        hash = withAddress(hash, facts.address());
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
      RequestAttribute.Kind kind = parts[i].source.kind();
      if (kind == RequestAttribute.Kind.IP || value.startsWith(BY_ADDRESS)) {
        hash = withAddress(hash, IpAddress.parse(value.replaceAll("^" + BY_ADDRESS + "|/64$", "")));
      } else {
        RequestField field = parts[i].field;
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

  /** The key in one short line that holds no secret. It may hold a caller's own text. */
  public String label(KeyInputs facts) {
    StringJoiner label = new StringJoiner(", ");
    for (Part part : parts) {
      Missing standIn = standIn(part, read(part, facts), facts);
      if (standIn == null || part.source.kind() == RequestAttribute.Kind.IP) {
        String text = describe(part, facts);
        label.add(text.length() > LONGEST_LABEL ? text.substring(0, LONGEST_LABEL) + "..." : text);
      } else {
        label.add(standIn == Missing.IP ? BY_ADDRESS + facts.address().callerText() : "(missing)");
      }
    }
    return label.toString();
  }

  /** The key's parts, as a policy writes them. */
  public List<String> sources() {
    return Arrays.stream(parts).map(part -> part.source.label()).toList();
  }

  /** The key's parts, in order; none for a limit with one counter. */
  public List<KeyPart> describe(KeyInputs facts) {
    return Arrays.stream(parts)
        .map(part -> new KeyPart(part.source.label(), describe(part, facts)))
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
  private static String asCounted(RequestAttribute.Kind kind, String value, boolean caseSensitive) {
    return switch (kind) {
      case HEADER, COOKIE, API_KEY -> Latin1Text.toBytes(value);
      case PATH, PARAM -> caseSensitive ? value : Latin1Text.fold(value);
      case BODY -> Latin1Text.fold(value);
      case METHOD -> method(value);
      case HOST -> HostNormalizer.normalize(value);
      case IP, CLIENT, ROUTE, QUERY, CLAIM, ATTRIBUTE -> value;
    };
  }

  private String describe(Part part, KeyInputs facts) {
    CharSequence value = read(part, facts);
    Missing standIn = standIn(part, value, facts);
    if (standIn == null) {
      boolean client = part.source.kind() == RequestAttribute.Kind.CLIENT;
      String text = String.valueOf(client ? facts.client().shownName() : value);
      boolean maybeSecret =
          part.field != null
              || part.source.kind() == RequestAttribute.Kind.BODY
              || part.source.kind() == RequestAttribute.Kind.ATTRIBUTE;
      return maybeSecret ? Sha256.shown(text) : text;
    }
    if (part.source.kind() == RequestAttribute.Kind.IP) {
      return facts.address().callerText();
    }
    return (value == null ? "missing, so " : "sent with different values, so ")
        + switch (standIn) {
          case IP -> "counted by address " + facts.address().callerText();
          case SHARED -> "counted with all others that lack it";
          case SKIP -> "the limit is skipped";
          case REFUSE -> "the request is refused";
        };
  }

  /** The part's text, in the terms of {@link RequestField#read}. An address is not text. */
  private static @Nullable CharSequence read(Part part, KeyInputs facts) {
    if (part.field != null) {
      return part.field.read(facts.request(), facts.target());
    }
    String text =
        switch (part.source.kind()) {
          case CLIENT -> facts.client().key();
          case ROUTE -> facts.routeName();
          case PATH -> facts.target().path(facts.caseSensitive());
          case METHOD -> method(facts.request().method());
          case HOST -> HostNormalizer.normalize(facts.request().host());
          case PARAM -> param(facts, part.source.name());
          case CLAIM -> TokenReader.claim(facts.claims(), part.source.name());
          case BODY -> body(facts.bodyValues(part.source.name()));
          case ATTRIBUTE -> facts.attribute(part.source.name());
          default -> null;
        };
    return text == null || text.isBlank() ? null : text;
  }

  /** What is counted in place of the part's text; null if the text is good. */
  private @Nullable Missing standIn(Part part, @Nullable CharSequence value, KeyInputs facts) {
    if (value == null) {
      return part.source.kind() == RequestAttribute.Kind.IP ? Missing.IP : missing;
    }
    if (RequestField.isAmbiguous(value)) {
      // A body's key guards an account against many addresses, so each must not earn a counter.
      Missing counted =
          part.source.kind() == RequestAttribute.Kind.BODY ? Missing.SHARED : Missing.IP;
      // A backend would believe one of two credentials, whose user must not gain an allowance.
      boolean refused =
          missing == Missing.REFUSE
              || RequestField.hasConflictingAuthorization(facts.request(), facts.target());
      return refused ? Missing.REFUSE : counted;
    }
    return null;
  }

  private static String method(String sent) {
    String method = sent.toUpperCase(Locale.ROOT);
    return method.equals("HEAD") ? "GET" : method;
  }

  private static @Nullable String param(KeyInputs facts, String name) {
    String value = facts.param(name);
    return value == null || facts.caseSensitive() ? value : Latin1Text.fold(value);
  }

  /** Accounts are commonly found without regard to case, so each spelling is not a new key. */
  private static @Nullable String body(List<String> values) {
    CharSequence sole = RequestField.sole(values.stream().map(Latin1Text::fold).iterator());
    return sole == null ? null : sole.toString();
  }
}
