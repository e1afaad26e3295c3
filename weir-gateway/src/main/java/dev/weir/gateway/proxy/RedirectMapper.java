package dev.weir.gateway.proxy;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.ResponseHead;
import dev.weir.gateway.upstream.UpstreamServerLease;
import dev.weir.request.AbsoluteUrl;
import dev.weir.request.HostNormalizer;
import dev.weir.request.RequestTarget;
import dev.weir.route.PathRewrite;
import dev.weir.route.ReversePathRewrite;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Maps the server's own address and paths, in one response's headers, back to those that the client
 * uses. A reference to any other host is left alone, and none is ever turned into one.
 */
final class RedirectMapper {
  private static final AsciiString REFRESH = AsciiString.cached("Refresh");
  private static final Pattern REFRESH_VALUE =
      Pattern.compile("(?is)([\\d.]*+\\s*+[;,]\\s*+(?:url\\s*+=\\s*+)?+(['\"]?+))(.*)(\\2)");
  private static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*+:");

  private final RequestHead request;
  private final Ticket ticket;
  private final OutgoingRequest to;
  private final UpstreamServerLease lease;
  private final @Nullable ReversePathRewrite reverse;

  private RedirectMapper(Exchange exchange, OutgoingRequest to, UpstreamServerLease lease) {
    this.request = exchange.request;
    this.ticket = exchange.ticket;
    this.to = to;
    this.lease = lease;
    PathRewrite rewrite = to.rewrite();
    this.reverse = rewrite == null ? null : ticket.context().reversed(rewrite);
  }

  /** Changes the response's headers in place. */
  static void map(
      ResponseHead response, Exchange exchange, OutgoingRequest to, UpstreamServerLease lease) {
    boolean shaped = to.rewrite() != null || !Objects.equals(to.host(), exchange.request.host());
    RedirectMapper mapper = null;
    HeaderList headers = response.headers();
    for (int i = 0; i < headers.size(); i++) {
      AsciiString name = headers.name(i);
      if (HeaderNames.same(name, HttpHeaderNames.LOCATION)
          || HeaderNames.same(name, HttpHeaderNames.CONTENT_LOCATION)
          || HeaderNames.same(name, REFRESH)
          || (shaped && HeaderNames.same(name, HttpHeaderNames.SET_COOKIE))) {
        mapper = mapper == null ? new RedirectMapper(exchange, to, lease) : mapper;
        headers.setValue(i, mapper.map(name, headers.value(i), response.status().code()));
      }
    }
  }

  private String map(AsciiString name, String value, int status) {
    if (HeaderNames.same(name, HttpHeaderNames.SET_COOKIE)) {
      return cookie(value);
    }
    if (HeaderNames.same(name, REFRESH)) {
      Matcher parts = REFRESH_VALUE.matcher(value);
      return parts.matches() ? parts.group(1) + url(parts.group(3), true) + parts.group(4) : value;
    }
    return url(value, status >= 300 && status < 400);
  }

  /**
   * In a redirect the server's address is just dropped, which is right whatever stands in front of
   * Weir. Other URLs are kept by programs that expect them whole.
   */
  private String url(String url, boolean isRedirect) {
    boolean hasScheme = SCHEME.matcher(url).lookingAt();
    if (!hasScheme && !url.startsWith("//")) {
      if (reverse == null) {
        return url;
      }
      return url.startsWith("/") ? rooted(url) : relative(url);
    }

    String whole = hasScheme ? url : (isClientSecure() ? "https:" : "http:") + url;
    AbsoluteUrl absolute = AbsoluteUrl.split(whole);
    if (absolute == null || !whole.startsWith(absolute.host(), whole.indexOf('/') + 2)) {
      return url;
    }
    boolean secure = whole.regionMatches(true, 0, "https", 0, 5);
    String host = absolute.host();
    String clientHost = clientHost();
    if (isSame(host, clientHost, secure)) {
      // Its scheme stays, as this may be a redirect to HTTPS.
      String origin = url.substring(0, url.indexOf('/') + 2) + host;
      return reverse == null ? url : origin + rooted(absolute.target());
    }
    if (!isServers(host, secure)) {
      return url;
    }
    return isRedirect || clientHost == null
        ? rooted(absolute.target())
        : (isClientSecure() ? "https://" : "http://") + clientHost + rooted(absolute.target());
  }

  /** A server may call itself by its URL, or by the name that it was sent with its own port. */
  private boolean isServers(String host, boolean secure) {
    if (secure != lease.isSecure() && secure != isClientSecure()) {
      return false;
    }
    String own = lease.authority();
    String sent = to.host(lease);
    int ownPort = port(own, lease.isSecure());
    return isSame(host, own, secure)
        || isSame(host, sent, secure)
        || (secure == lease.isSecure()
            && ownPort != port("", secure)
            && isSame(host, HostNormalizer.normalize(sent) + ":" + ownPort, secure));
  }

  private static boolean isSame(String host, @Nullable String other, boolean secure) {
    return other != null
        && RequestHead.isHost(host)
        && HostNormalizer.normalize(host).equals(HostNormalizer.normalize(other))
        && port(host, secure) == port(other, secure);
  }

  private static int port(String host, boolean secure) {
    int colon = host.lastIndexOf(':');
    if (colon <= host.lastIndexOf(']')) {
      return secure ? 443 : 80;
    }
    String digits = host.substring(colon + 1);
    return digits.matches("\\d{1,5}") ? Integer.parseInt(digits) : -1;
  }

  /** Maps a reference that starts with a slash. */
  private String rooted(String reference) {
    int end = pathEnd(reference);
    String path = reference.substring(0, end);
    String mapped =
        reverse == null || hasPrefixAlready(path) ? null : reverse.apply(withoutDots(path));
    return onThisHost(requireNonNullElse(mapped, path) + reference.substring(end));
  }

  /** Such a reference stays as it is if it leads to the same place from the client's path. */
  private String relative(String reference) {
    int end = pathEnd(reference);
    String path = reference.substring(0, end);
    String mapped =
        path.isEmpty() ? null : requireNonNull(reverse).apply(resolve(upstreamPath(), path));
    return mapped == null || mapped.equals(resolve(clientPath(), path))
        ? reference
        : onThisHost(mapped + reference.substring(end));
  }

  /**
   * Browsers take what follows two slashes for a host, and a backslash for a slash. They skip tabs.
   */
  private static String onThisHost(String reference) {
    return reference.length() > 1 && "/\\\t".indexOf(reference.charAt(1)) >= 0
        ? "/." + reference
        : reference;
  }

  /**
   * Whether the server has put the prefix on by itself, from its settings or X-Forwarded-Prefix.
   */
  private boolean hasPrefixAlready(String path) {
    String prefix = requireNonNull(reverse).prefix();
    if (prefix == null) {
      return false;
    }
    // A server may have a folder of its own with the prefix's name.
    String twice = covers(prefix, upstreamPath()) ? prefix : "";
    return covers(prefix + twice, path)
        || covers(
            ForwardedHeaders.prefix(request, ticket.context().isPeerTrusted(), prefix) + twice,
            path);
  }

  private String cookie(String value) {
    StringJoiner cookie = new StringJoiner(";");
    String[] parts = value.split(";", -1);
    cookie.add(parts[0]);
    for (int i = 1; i < parts.length; i++) {
      int start = parts[i].indexOf('=') + 1;
      String attribute = parts[i].substring(0, Math.max(0, start - 1)).trim();
      String text = parts[i].substring(start).trim();
      if (attribute.equalsIgnoreCase("Path")) {
        cookie.add(parts[i].substring(0, start) + cookiePath(text));
      } else if (!attribute.equalsIgnoreCase("Domain") || !isServersDomain(text)) {
        cookie.add(parts[i]);
      }
    }
    return cookie.toString();
  }

  /**
   * The root stays: it covers any prefix, and other routes and {@code __Host-} names rely on it.
   */
  private String cookiePath(String path) {
    if (reverse == null || path.equals("/") || !path.startsWith("/") || hasPrefixAlready(path)) {
      return path;
    }
    String mapped = reverse.apply(path);
    if (mapped != null) {
      return mapped;
    }
    return covers(path, upstreamPath()) && !covers(path, clientPath()) ? reverse.start() : path;
  }

  /**
   * Whether a browser would refuse the cookie for naming the server's domain and not the client's.
   */
  private boolean isServersDomain(String domain) {
    String name = HostNormalizer.normalize(domain.startsWith(".") ? domain.substring(1) : domain);
    Predicate<@Nullable String> isWithin =
        host -> ("." + HostNormalizer.normalize(host)).endsWith("." + name);
    return !isWithin.test(clientHost())
        && (isWithin.test(lease.authority()) || isWithin.test(to.host(lease)));
  }

  private @Nullable String clientHost() {
    String reported = reportedByProxy(HeaderNames.FORWARDED_HOST);
    return reported != null && !reported.isEmpty() && RequestHead.isHost(reported)
        ? reported
        : request.host();
  }

  private boolean isClientSecure() {
    String reported = reportedByProxy(HeaderNames.FORWARDED_PROTO);
    return reported == null ? request.from().secure() : reported.equalsIgnoreCase("https");
  }

  private @Nullable String reportedByProxy(AsciiString name) {
    String list = ticket.context().isPeerTrusted() ? request.headers().get(name) : null;
    return list == null ? null : list.split(",", 2)[0].trim();
  }

  private String upstreamPath() {
    String target = to.target();
    return target.substring(0, pathEnd(target));
  }

  private String clientPath() {
    String target = ticket.context().target().forwarded();
    return target.substring(0, pathEnd(target));
  }

  private static String resolve(String base, String path) {
    return withoutDots(base.substring(0, base.lastIndexOf('/') + 1) + path);
  }

  private static String withoutDots(String path) {
    RequestTarget target = RequestTarget.parse(path);
    return target == null ? path : target.forwarded();
  }

  /** Whether a path is this folder or lies in it. */
  private static boolean covers(String folder, String path) {
    return path.equals(folder) || path.startsWith(folder.endsWith("/") ? folder : folder + "/");
  }

  private static int pathEnd(String reference) {
    int end = 0;
    while (end < reference.length() && "?#".indexOf(reference.charAt(end)) < 0) {
      end++;
    }
    return end;
  }
}
