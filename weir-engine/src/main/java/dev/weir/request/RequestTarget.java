package dev.weir.request;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A request's path and query, understood once for routing, keys and the upstream.
 *
 * <p>The canonical path is what all spellings of a path have in common. It is decoded, as UTF-8,
 * and has no dot segments, {@code ;parameters}, empty segments or trailing slash, and no tab or
 * line break at either end of a segment. The target {@code *} has the root's.
 *
 * <p>Backends disagree on whether {@code %2f} or a backslash ends a segment. The canonical path
 * says that it does; {@link #unsplit} is the other reading, and routing weighs both.
 */
public final class RequestTarget {
  /** Stands for {@code %2f} in an {@link #unsplit} path, which cannot hold this control itself. */
  public static final char INNER_SLASH = '\u001f';

  private static final int REFUSED = 1;
  private static final int UPPER_CASE = 2;
  private static final int RESPELLED = 4;
  private static final byte[] TRAITS = traits();

  private final String forwarded;
  private final String path;
  private final String foldedPath;
  private final @Nullable RequestTarget unsplit;

  private RequestTarget(
      String forwarded, String path, String foldedPath, @Nullable RequestTarget unsplit) {
    this.forwarded = forwarded;
    this.path = path;
    this.foldedPath = foldedPath;
    this.unsplit = unsplit;
  }

  /**
   * Reads a {@link RequestView#target}.
   *
   * @return null for a target that must be refused with 400: one that is not a path or {@code *},
   *     or that holds a space, a control byte or a fragment, or whose path holds a broken escape,
   *     an escaped control byte other than those, or a dot segment that backends disagree on
   */
  public static @Nullable RequestTarget parse(String target) {
    if (!target.startsWith("/")) {
      return target.equals("*") ? new RequestTarget(target, "/", "/", null) : null;
    }
    int seen = 0;
    int end = 1;
    for (char previous = '/'; end < target.length() && target.charAt(end) != '?'; end++) {
      char c = target.charAt(end);
      seen |= previous == '/' && (c == '/' || c == '.') ? RESPELLED : traitsOf(c);
      previous = c;
    }
    for (int i = end; i < target.length(); i++) {
      seen |= traitsOf(target.charAt(i)) & REFUSED;
    }
    if ((seen & REFUSED) != 0) {
      return null;
    }
    if ((seen & RESPELLED) != 0) {
      return respelled(target, end);
    }
    String path = target.substring(0, end > 1 && target.charAt(end - 1) == '/' ? end - 1 : end);
    return new RequestTarget(
        target, path, (seen & UPPER_CASE) == 0 ? path : Latin1Text.fold(path), null);
  }

  private static @Nullable RequestTarget respelled(String target, int pathEnd) {
    String sent = target.substring(0, pathEnd);
    String resolved = PathNormalizer.resolveDots(sent);
    if (resolved == null) {
      return null;
    }
    String forwarded = resolved.equals(sent) ? target : resolved + target.substring(pathEnd);
    String whole = PathNormalizer.decode(resolved);
    String path = PathNormalizer.split(whole);
    RequestTarget unsplit =
        path.equals(whole)
            ? null
            : new RequestTarget(forwarded, whole, Latin1Text.fold(whole), null);
    return new RequestTarget(forwarded, path, Latin1Text.fold(path), unsplit);
  }

  /** What the upstream gets: dot segments resolved, and otherwise the very string that was sent. */
  public String forwarded() {
    return forwarded;
  }

  /** The canonical path in lower case, as routes and keys compare it by default. */
  public String path() {
    return foldedPath;
  }

  /** The canonical path, with its letters as sent if {@code caseSensitive}. */
  public String path(boolean caseSensitive) {
    return caseSensitive ? path : foldedPath;
  }

  /** This target with {@code %2f} and backslashes inside their segments; null if it has neither. */
  public @Nullable RequestTarget unsplit() {
    return unsplit;
  }

  /**
   * Every value of a query parameter, in the order sent. Names and values are decoded as a form's
   * are, a broken escape stays as it is, and a name with no {@code =} has an empty value.
   */
  public List<String> query(String name) {
    int start = forwarded.indexOf('?') + 1;
    if (start == 0) {
      return List.of();
    }
    List<String> values = new ArrayList<>(1);
    while (start < forwarded.length()) {
      int ampersand = forwarded.indexOf('&', start);
      int end = ampersand < 0 ? forwarded.length() : ampersand;
      int equals = start;
      while (equals < end && forwarded.charAt(equals) != '=') {
        equals++;
      }
      if (formText(start, equals).equals(name)) {
        values.add(formText(Math.min(equals + 1, end), end));
      }
      start = end + 1;
    }
    return values;
  }

  private String formText(int start, int end) {
    String sent = forwarded.substring(start, end);
    for (int i = 0; i < sent.length(); i++) {
      char c = sent.charAt(i);
      if (c == '%' || c == '+' || c > 0x7f) {
        return Latin1Text.fromBytes(Latin1Text.unescape(sent.replace('+', ' ')));
      }
    }
    return sent;
  }

  private static int traitsOf(char c) {
    return c < TRAITS.length ? TRAITS[c] : REFUSED;
  }

  private static byte[] traits() {
    byte[] traits = new byte[256];
    for (int c = 0; c < traits.length; c++) {
      if (c <= ' ' || c == 0x7f || c == '#') {
        traits[c] = REFUSED;
      } else if (c == '%' || c == ';' || c == '\\' || c > 0x7f) {
        traits[c] = RESPELLED;
      } else if (c >= 'A' && c <= 'Z') {
        traits[c] = UPPER_CASE;
      }
    }
    return traits;
  }
}
