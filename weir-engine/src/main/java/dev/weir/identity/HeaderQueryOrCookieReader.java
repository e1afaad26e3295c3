package dev.weir.identity;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.policy.RequestAttribute;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import java.net.URLDecoder;
import java.util.Iterator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A header, query parameter or cookie, which a client can leave out, leave blank or repeat. Where
 * its values differ, Weir cannot know which one the backend will believe.
 */
public final class HeaderQueryOrCookieReader {
  /** The value of a field that was sent with several. Sending this very text gains nothing. */
  static final String AMBIGUOUS = "\0ambiguous";

  private static final HeaderQueryOrCookieReader AUTHORIZATION =
      new HeaderQueryOrCookieReader(
          new RequestAttribute(RequestAttribute.AttributeKind.HEADER, "authorization"));
  private final RequestAttribute.AttributeKind kind;
  private final String name;
  private final boolean credentials;

  HeaderQueryOrCookieReader(RequestAttribute source) {
    kind = source.isQuery() ? RequestAttribute.AttributeKind.QUERY : source.kind();
    name =
        switch (kind) {
          case HEADER, API_KEY -> source.name().toLowerCase(Locale.ROOT);
          case COOKIE -> Latin1Text.toBytes(source.name());
          case QUERY -> source.name();
          default -> throw new IllegalArgumentException(kind + " is not a field of a request");
        };
    credentials = kind == RequestAttribute.AttributeKind.HEADER && name.equals("authorization");
  }

  /** The field's value in the request's own encoding; null if it is absent, blank or ambiguous. */
  public static @Nullable String soleValue(
      RequestAttribute source, RequestView request, RequestTarget target) {
    CharSequence value = new HeaderQueryOrCookieReader(source).readAsSent(request, target);
    return value == null || isAmbiguous(value) ? null : value.toString();
  }

  static boolean isAmbiguous(@Nullable CharSequence value) {
    return value instanceof String text && text.equals(AMBIGUOUS);
  }

  /** Whether the request has several credentials in {@code Authorization}, which HTTP forbids. */
  static boolean hasConflictingAuthorization(RequestView request, RequestTarget target) {
    return isAmbiguous(AUTHORIZATION.read(request, target));
  }

  /** The {@link #readAsSent value}, with any credential in its one spelling. */
  @Nullable CharSequence read(RequestView request, RequestTarget target) {
    CharSequence value = readAsSent(request, target);
    return value == null ? null : canonical(value);
  }

  CharSequence canonical(CharSequence value) {
    return credentials
        ? CredentialNormalizer.canonicalAuthorization(value.toString())
        : CredentialNormalizer.canonicalValue(value);
  }

  /** The one value, trimmed and in the request's own encoding; null if it is absent or blank. */
  @Nullable CharSequence readAsSent(RequestView request, RequestTarget target) {
    CharSequence value =
        switch (kind) {
          case QUERY -> sole(target.query(name).iterator());
          case COOKIE -> cookie(request.header("cookie"));
          default -> sole(request.header(name));
        };
    return value == null || value.length() == 0 ? null : value;
  }

  /** The one value, as a policy would write it. */
  @Nullable String readText(RequestView request, RequestTarget target) {
    CharSequence value = read(request, target);
    if (value == null) {
      return null;
    }
    return kind == RequestAttribute.AttributeKind.QUERY
        ? value.toString()
        : Latin1Text.fromBytes(value.toString());
  }

  static @Nullable CharSequence sole(Iterator<? extends CharSequence> values) {
    CharSequence found = null;
    while (values.hasNext()) {
      found = merge(found, trim(values.next()));
    }
    return found;
  }

  private @Nullable CharSequence cookie(Iterator<? extends CharSequence> lines) {
    CharSequence found = null;
    while (lines.hasNext()) {
      for (String pair : lines.next().toString().split(";", -1)) {
        int equals = pair.indexOf('=');
        if (equals > 0 && pair.substring(0, equals).trim().equals(name)) {
          found = merge(found, cookieValue(pair.substring(equals + 1).trim()).trim());
        }
      }
    }
    return found;
  }

  /** Backends drop quotes and decode escapes, so neither may make a fresh key. */
  private static String cookieValue(String sent) {
    boolean quoted = sent.length() > 1 && sent.startsWith("\"") && sent.endsWith("\"");
    String value = quoted ? sent.substring(1, sent.length() - 1) : sent;
    try {
      return URLDecoder.decode(value.replace("+", "%2B"), ISO_8859_1);
    } catch (IllegalArgumentException brokenEscape) {
      return value;
    }
  }

  private static CharSequence merge(@Nullable CharSequence found, CharSequence next) {
    return found == null || CharSequence.compare(found, next) == 0 ? next : AMBIGUOUS;
  }

  private static CharSequence trim(CharSequence value) {
    int length = value.length();
    boolean padded = length > 0 && (value.charAt(0) <= ' ' || value.charAt(length - 1) <= ' ');
    return padded ? value.toString().trim() : value;
  }
}
