package dev.weir.template;

import dev.weir.request.HostNormalizer;
import dev.weir.request.RequestView;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The target of a redirect. Its scheme, its authority and the rest are told apart when the policy
 * loads, and each value is escaped for the part that it is in. So no value can reach into another
 * part, and a path never turns into a URL of another host.
 */
public final class RedirectTemplate implements HeaderValueTemplate {
  /** A value that is a label of a name, and is followed by a domain that the policy wrote. */
  private static final String SUBDOMAIN =
      "(?<=[/.-])\\{(?:param|query|header|cookie):[^{}]++}(?=[\\w-]*+\\.\\w)";

  private static final Pattern ABSOLUTE =
      Pattern.compile(
          "(?<scheme>(?i:https?)|\\{scheme})://(?<authority>(?:[\\w.:\\[\\]-]|\\{host}|\\{header:(?i:host)}|"
              + SUBDOMAIN
              + ")++)(?<![.:])(?<rest>(?:[/?#{].*+)?)");
  private static final Pattern RELATIVE = Pattern.compile("(?!\\{[^/?]*:/)(/(?![/\\\\])|\\{).*+");
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("([\\w.~-]++|\\[[\\w:.]++])(:[0-9]*+)?");
  private static final Pattern LABEL = Pattern.compile("[\\w-]++");
  private static final String PLAIN_IN_PATH = "-._~/:@,";
  private static final String PLAIN_IN_QUERY = PLAIN_IN_PATH + "?=";

  private final String text;

  /** Null, as the authority is, for a path. */
  private final @Nullable TextTemplate scheme;

  private final @Nullable TextTemplate authority;
  private final TextTemplate rest;

  /**
   * Reads a URL or a path.
   *
   * @throws IllegalArgumentException with a cause that does not repeat the text
   */
  public RedirectTemplate(String text) {
    this.text = text;
    Matcher url = ABSOLUTE.matcher(text);
    boolean isUrl = url.matches();
    scheme = isUrl ? TextTemplate.ofRequest(url.group("scheme").toLowerCase(Locale.ROOT)) : null;
    authority = isUrl ? TextTemplate.ofRequest(url.group("authority")) : null;
    rest = TextTemplate.ofRequest(isUrl ? url.group("rest") : text);
    if (!isUrl && !RELATIVE.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "expected a path, or a URL such as https://{host}{uri}; a host is written out, or is {host}, or has a placeholder for a subdomain");
    }
  }

  /** As the policy wrote it. */
  public String text() {
    return text;
  }

  public boolean isAbsolute() {
    return authority != null;
  }

  /** Whether the request gives what the host needs. A value that is absent elsewhere is empty. */
  public boolean canBeFilled(PlaceholderValues values) {
    return authority == null || authority(authority, values) != null;
  }

  /** The {@code Location}; null unless it {@link #canBeFilled}. */
  @Override
  public @Nullable String headerValue(PlaceholderValues values) {
    if (scheme == null || authority == null) {
      return rest(values);
    }
    String host = authority(authority, values);
    return host == null ? null : scheme.headerValue(values) + "://" + host + rest(values);
  }

  /**
   * Whether a request would be sent to its own URL. Ports count only if the target has one, since
   * Weir may be reached on a port that is mapped.
   */
  public boolean leadsBackTo(RequestView request, String requestScheme, PlaceholderValues values) {
    if (scheme != null && authority != null) {
      String host =
          requestScheme.equals(scheme.headerValue(values)) ? authority(authority, values) : null;
      String asked = Objects.toString(request.host(), "");
      if (host == null || !HostNormalizer.normalize(host).equals(HostNormalizer.normalize(asked))) {
        return false;
      }
      String port = portOf(host, "");
      if (!port.isEmpty()
          && !port.equals(portOf(asked, requestScheme.equals("https") ? "443" : "80"))) {
        return false;
      }
    }
    String target = rest(values);
    int fragment = target.indexOf('#');
    StringBuilder own = new StringBuilder();
    addEscaped(request.target(), null, own);
    return ((target.startsWith("/") ? "" : "/")
            + (fragment < 0 ? target : target.substring(0, fragment)))
        .contentEquals(own);
  }

  private static String portOf(String host, String otherwise) {
    int colon = host.lastIndexOf(':');
    return colon > host.lastIndexOf(']') ? host.substring(colon + 1) : otherwise;
  }

  private static @Nullable String authority(TextTemplate template, PlaceholderValues values) {
    return template.headerValue(
        placeholder -> {
          String value = values.valueOf(placeholder);
          boolean isHost =
              placeholder.kind() == Placeholder.PlaceholderKind.HOST
                  || placeholder.label().equals("header:host");
          return value != null && (isHost ? HOST_AND_PORT : LABEL).matcher(value).matches()
              ? value
              : null;
        });
  }

  private String rest(PlaceholderValues values) {
    StringBuilder url = new StringBuilder();
    boolean inPath = true;
    for (TextTemplate.TemplatePart part : rest.parts()) {
      join(part.before(), null, inPath, url);
      inPath &= part.before().indexOf('?') < 0 && part.before().indexOf('#') < 0;
      boolean asSent = inPath && part.placeholder().kind().isOfPath();
      String value =
          asSent ? values.escapedValueOf(part.placeholder()) : values.valueOf(part.placeholder());
      join(
          value == null ? "" : value,
          asSent ? null : inPath ? PLAIN_IN_PATH : PLAIN_IN_QUERY,
          inPath,
          url);
    }
    join(rest.tail(), null, inPath, url);
    int slashes = 0;
    while (slashes < url.length() && url.charAt(slashes) == '/') {
      slashes++;
    }
    if (authority == null) {
      return "/" + url.substring(slashes);
    }
    return url.isEmpty() || "/?#".indexOf(url.charAt(0)) >= 0 ? url.toString() : "/" + url;
  }

  /** Two parts of a path share a slash, so that {@code {path}/} does not grow with each visit. */
  private static void join(String more, @Nullable String plain, boolean inPath, StringBuilder url) {
    boolean sharesSlash =
        inPath && more.startsWith("/") && !url.isEmpty() && url.charAt(url.length() - 1) == '/';
    addEscaped(sharesSlash ? more.substring(1) : more, plain, url);
  }

  /**
   * Escapes all but letters, digits and the {@code plain} characters. If those are null the text is
   * part of a URL already, and only what a URL cannot hold is escaped.
   */
  private static void addEscaped(String bytes, @Nullable String plain, StringBuilder url) {
    for (int i = 0; i < bytes.length(); i++) {
      char c = bytes.charAt(i);
      if (c > ' '
          && c < 0x7f
          && (plain == null ? c != '\\' : Character.isLetterOrDigit(c) || plain.indexOf(c) >= 0)) {
        url.append(c);
      } else {
        url.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) c));
      }
    }
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof RedirectTemplate template && text.equals(template.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
