package dev.weir.gateway.fallback.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.http.RequestHead;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Fallback;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import dev.weir.policy.SecretKeyNames;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import dev.weir.request.Sha256;
import dev.weir.template.Placeholder;
import dev.weir.template.PlaceholderValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What of a request may be stored: no credentials, unless {@code keep_headers} names them. */
final class CredentialStripper {
  private static final Set<String> HARMLESS =
      Set.of(
          ("accept accept-charset accept-encoding accept-language content-digest"
                  + " content-disposition content-encoding content-language content-location"
                  + " content-md5 content-range content-type digest repr-digest idempotency-key"
                  + " if-match if-modified-since if-none-match if-unmodified-since origin prefer"
                  + " user-agent x-http-method-override x-correlation-id traceparent tracestate b3"
                  + " x-b3-traceid x-b3-spanid x-b3-parentspanid x-b3-sampled")
              .split(" "));
  private static final List<String> SECRET_PARAMETERS =
      List.of("access_token", "api_key", "api-key", "apikey", "apiKey", "client_secret");

  private static final Pattern ADDRESS = Pattern.compile("forwarded|-ip$|^host$");

  private final ClientSettings clients;
  private final List<String> keep;
  private final List<String> drop;

  CredentialStripper(ClientSettings clients, List<String> keep, List<String> drop) {
    this.drop = drop;
    this.clients = clients;
    this.keep = keep;
  }

  /** By lower-case name, with repeated headers joined. */
  Map<String, String> headers(RequestHead request) {
    Map<String, String> kept = new LinkedHashMap<>();
    for (Map.Entry<String, String> header : request.headers().entries()) {
      String name = header.getKey().toLowerCase(Locale.ROOT);
      if (keepsHeader(name)) {
        String separator = name.equals("cookie") ? "; " : ", ";
        kept.merge(name, header.getValue(), (first, next) -> first + separator + next);
      }
    }
    return kept;
  }

  /**
   * A credential that storing would strip although the policy never said to, so that the upstream
   * may refuse the write; null if there is none. A write that keeps a secret needs no others, as
   * {@code keep_headers} lists what the upstream needs.
   */
  @Nullable String unlistedCredential(RequestHead request, Route route) {
    List<String> unlisted = new ArrayList<>();
    for (Map.Entry<String, String> header : request.headers().entries()) {
      String name = header.getKey().toLowerCase(Locale.ROOT);
      if (header.getValue().isBlank() || !reachesUpstream(name, route)) {
        continue;
      }
      if (isListed(name) && isSecretHeader(name)) {
        return null;
      }
      if (!keepsHeader(name) && (isSecretHeader(name) || namesSender(name, route))) {
        unlisted.add(name);
      }
    }
    RequestTarget target = RequestTarget.parse(request.target());
    for (String name : secretParameters().toList()) {
      if (target != null && !target.query(name).isEmpty()) {
        if (isListed(name)) {
          return null;
        }
        unlisted.add(name.toLowerCase(Locale.ROOT));
      }
    }
    unlisted.removeIf(name -> drop.contains(name) || drop.contains("*"));
    return unlisted.isEmpty() ? null : unlisted.get(0);
  }

  /** The values that delivery needs for the route's {@code set_headers}, less any credential. */
  Map<String, String> placeholders(Route route, RequestHead request, PlaceholderValues values) {
    Map<String, String> kept = new TreeMap<>();
    for (Placeholder placeholder : placeholdersOf(route).toList()) {
      String value = placeholder.kind().needsHeaders() ? values.valueOf(placeholder) : null;
      if (value != null && mayStore(placeholder, value, request)) {
        kept.put(placeholder.label(), value);
      }
    }
    return kept;
  }

  private boolean mayStore(Placeholder placeholder, String value, RequestHead request) {
    if (placeholder.kind() == Placeholder.PlaceholderKind.CLIENT) {
      String name = Latin1Text.fromBytes(value);
      return name.equals(client(name, request));
    }
    String header = headerOf(placeholder);
    return header == null || isListed(header) || !(isSecretHeader(header) || drop.contains(header));
  }

  private static Stream<Placeholder> placeholdersOf(Route route) {
    return Placeholder.in(route.transform().setHeaders().values());
  }

  private static @Nullable String headerOf(Placeholder placeholder) {
    return switch (placeholder.kind()) {
      case HEADER -> placeholder.name();
      case COOKIE -> "cookie";
      default -> null;
    };
  }

  private boolean keepsHeader(String name) {
    return isListed(name) || (HARMLESS.contains(name) && !holdsKey(name) && !drop.contains(name));
  }

  private boolean reachesUpstream(String header, Route route) {
    if (isSecretHeader(header)
        && placeholdersOf(route).anyMatch(each -> header.equals(headerOf(each)))) {
      return true;
    }
    return !header.equals("proxy-authorization")
        && route.transform().setHeaders().keySet().stream().noneMatch(header::equalsIgnoreCase);
  }

  private boolean isSecretHeader(String name) {
    return Fallback.Queue.namesSecret(name)
        || holdsKey(name)
        || (clients.jwt() != null && reads(clients.jwt().from().stream(), name));
  }

  /** Whether a header says whose write it is, by its name or by the policy's use of it. */
  private boolean namesSender(String name, Route route) {
    Stream<RequestAttribute> keys = route.limits().stream().flatMap(limit -> limit.per().stream());
    return !HARMLESS.contains(name)
        && (SecretKeyNames.namesSender(name)
            || reads(clients.from().stream(), name)
            || (reads(keys, name) && !ADDRESS.matcher(name).find()));
  }

  private static boolean reads(Stream<RequestAttribute> sources, String header) {
    return sources.anyMatch(source -> source.fieldName().equals("header:" + header));
  }

  private Stream<String> secretParameters() {
    return Stream.concat(
        SECRET_PARAMETERS.stream(),
        Stream.concat(
            sources(RequestAttribute.AttributeKind.QUERY),
            sources(RequestAttribute.AttributeKind.API_KEY_QUERY)));
  }

  /** The target as sent, less the parameters that name the client or usually hold a key. */
  String target(String sent) {
    int mark = sent.indexOf('?');
    if (mark < 0) {
      return sent;
    }
    List<String> secret = secretParameters().filter(name -> !isListed(name)).toList();
    if (!hasParameter(sent.substring(mark + 1), secret)) {
      return sent;
    }
    List<String> rest =
        Arrays.stream(sent.substring(mark + 1).split("&", -1))
            .filter(pair -> !hasParameter(pair, secret))
            .toList();
    return sent.substring(0, mark) + (rest.isEmpty() ? "" : "?" + String.join("&", rest));
  }

  /** The client's name, or its hash where the name may be the very secret that was sent. */
  @Nullable String client(@Nullable String name, RequestHead request) {
    if (name == null) {
      return null;
    }
    ClientSettings.KnownClient known = clients.known().get(name);
    boolean namedByKey = known != null && !known.apiKeyHashes().isEmpty();
    return !namedByKey && clients.from().stream().anyMatch(from -> sendsSecret(request, from))
        ? "sha256:" + Sha256.hex(name.getBytes(UTF_8))
        : name;
  }

  private boolean sendsSecret(RequestHead request, RequestAttribute source) {
    String name = source.name().toLowerCase(Locale.ROOT);
    if (source.kind() == RequestAttribute.AttributeKind.QUERY) {
      String query = request.target().substring(request.target().indexOf('?') + 1);
      return !isListed(name) && hasParameter(query, List.of(source.name()));
    }
    if (source.kind() == RequestAttribute.AttributeKind.COOKIE) {
      return !isListed("cookie") && request.headers().contains("cookie");
    }
    return source.kind() == RequestAttribute.AttributeKind.HEADER
        && !isListed(name)
        && request.headers().contains(name)
        && isSecretHeader(name);
  }

  /** Reads names as the engine does, so that no spelling which names a client gets through. */
  private static boolean hasParameter(String query, List<String> names) {
    RequestTarget target = RequestTarget.parse("/?" + query);
    return target != null && names.stream().anyMatch(name -> !target.query(name).isEmpty());
  }

  private boolean holdsKey(String header) {
    return sources(RequestAttribute.AttributeKind.API_KEY).anyMatch(header::equalsIgnoreCase);
  }

  private Stream<String> sources(RequestAttribute.AttributeKind kind) {
    List<RequestAttribute> tokens = clients.jwt() == null ? List.of() : clients.jwt().from();
    return Stream.concat(clients.from().stream(), tokens.stream())
        .filter(source -> source.kind() == kind)
        .map(RequestAttribute::name);
  }

  private boolean isListed(String name) {
    return keep.stream().anyMatch(name::equalsIgnoreCase);
  }
}
