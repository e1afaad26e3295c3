package dev.weir.caller;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.weir.policy.Source;
import dev.weir.request.Request;
import dev.weir.request.Target;
import dev.weir.request.Text;
import java.net.URLDecoder;
import java.util.Iterator;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A header, query parameter or cookie, which a caller can leave out, leave blank or repeat. Where
 * its values differ, Weir cannot know which one the backend will believe.
 */
final class Field {
  /** The value of a field that was sent with several. Sending this very text gains nothing. */
  static final String AMBIGUOUS = "\0ambiguous";

  private static final String BEARER = "Bearer ";

  private final Source.Kind kind;
  private final String name;
  private final boolean credentials;

  Field(Source source) {
    kind = source.kind();
    name =
        switch (kind) {
          case HEADER, API_KEY -> source.name().toLowerCase(Locale.ROOT);
          case COOKIE -> Text.toBytes(source.name());
          case QUERY -> source.name();
          default -> throw new IllegalArgumentException(kind + " is not a field of a request");
        };
    credentials = kind == Source.Kind.HEADER && name.equals("authorization");
  }

  static boolean isAmbiguous(@Nullable CharSequence value) {
    return value instanceof String text && text.equals(AMBIGUOUS);
  }

  static String withoutBearer(String sent) {
    boolean bearer = sent.regionMatches(true, 0, BEARER, 0, BEARER.length());
    return bearer ? sent.substring(BEARER.length()).trim() : sent;
  }

  /** The one value, trimmed and in the request's own encoding; null if it is absent or blank. */
  @Nullable CharSequence read(Request request, Target target) {
    CharSequence value =
        switch (kind) {
          case QUERY -> sole(target.query(name).iterator());
          case COOKIE -> cookie(request.header("cookie"));
          default -> sole(request.header(name));
        };
    if (value == null || value.length() == 0) {
      return null;
    }
    return credentials ? withPlainScheme(value.toString()) : value;
  }

  /** The one value, as a policy would write it. */
  @Nullable String readText(Request request, Target target) {
    CharSequence value = read(request, target);
    if (value == null) {
      return null;
    }
    return kind == Source.Kind.QUERY ? value.toString() : Text.fromBytes(value.toString());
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

  /** Backends take a scheme in any case, and any gap after it, so neither may make a fresh key. */
  private static String withPlainScheme(String sent) {
    int end = 0;
    boolean plain = true;
    for (; end < sent.length() && sent.charAt(end) > ' '; end++) {
      plain &= Character.isUpperCase(sent.charAt(end)) == (end == 0);
    }
    if (end == 0
        || end == sent.length()
        || (plain && sent.charAt(end) == ' ' && sent.charAt(end + 1) > ' ')) {
      return sent;
    }
    return Character.toUpperCase(sent.charAt(0))
        + sent.substring(1, end).toLowerCase(Locale.ROOT)
        + ' '
        + sent.substring(end).trim();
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
