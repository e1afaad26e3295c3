package dev.weir.explain;

import dev.weir.request.AbsoluteUrl;
import dev.weir.request.IpAddress;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestView;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A request that a person typed, as curl would send it. */
public record CommandLineRequest(
    String method,
    String target,
    Map<String, List<String>> headers,
    IpAddress peer,
    boolean isSecure)
    implements RequestView {
  /** Who connects, unless the person says. */
  public static final String USUAL_PEER = "192.0.2.1";

  private static final String TOKEN = "[-!#$%&'*+.^_`|~0-9A-Za-z]+";

  /**
   * Reads a method, a URL or a path, and header lines.
   *
   * @throws IllegalArgumentException with a cause that repeats none of them, as any may be secret
   */
  public static CommandLineRequest of(
      String method, String url, List<String> headerLines, IpAddress peer) {
    if (!method.matches(TOKEN)) {
      throw new IllegalArgumentException("METHOD must be a word such as GET, before the URL.");
    }
    Map<String, List<String>> headers = new HashMap<>();
    for (String line : headerLines) {
      if (!line.matches(TOKEN + ":[^\r\n]*")) {
        throw new IllegalArgumentException("Write each header as -H 'Name: value', in quotes.");
      }
      int colon = line.indexOf(':');
      headers
          .computeIfAbsent(
              line.substring(0, colon).toLowerCase(Locale.ROOT), n -> new ArrayList<>())
          .add(Latin1Text.toBytes(line.substring(colon + 1).trim()));
    }
    String target = Latin1Text.toBytes(url.replaceFirst("(?s)#.*", ""));
    if (!target.startsWith("/") && !target.equals("*")) {
      boolean hasScheme = target.matches("(?s)[A-Za-z]+://.*");
      AbsoluteUrl absolute = AbsoluteUrl.split(hasScheme ? target : "http://" + target);
      if (absolute == null || absolute.host().isEmpty()) {
        throw new IllegalArgumentException("URL must be like /path or http://host/path.");
      }
      headers.putIfAbsent("host", List.of(absolute.host()));
      target = absolute.target();
    }
    return new CommandLineRequest(
        method.toUpperCase(Locale.ROOT),
        target,
        headers,
        peer,
        url.regionMatches(true, 0, "https://", 0, 8));
  }

  @Override
  public @Nullable CharSequence host() {
    Iterator<String> hosts = header("host");
    return hosts.hasNext() ? hosts.next() : null;
  }

  @Override
  public Iterator<String> header(String name) {
    return headers.getOrDefault(name, List.of()).iterator();
  }
}
