package dev.weir.gateway.fallback.queue;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Clients;
import dev.weir.policy.Source;
import dev.weir.request.Sha256;
import dev.weir.request.Target;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What of a request may be stored: no credentials, unless {@code keep_headers} names them. */
final class Redaction {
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
  private static final List<String> SECRET_WORDS =
      List.of("authorization", "cookie", "jwt", "key", "pass", "secret", "session", "token");

  private final Clients clients;
  private final List<String> keep;

  Redaction(Clients clients, List<String> keep) {
    this.clients = clients;
    this.keep = keep;
  }

  /** By lower-case name, with repeated fields joined. */
  Map<String, String> headers(RequestHead request) {
    Map<String, String> kept = new LinkedHashMap<>();
    for (Map.Entry<String, String> field : request.headers().entries()) {
      String name = field.getKey().toLowerCase(Locale.ROOT);
      if (isListed(name) || (HARMLESS.contains(name) && !holdsKey(name))) {
        String separator = name.equals("cookie") ? "; " : ", ";
        kept.merge(name, field.getValue(), (first, next) -> first + separator + next);
      }
    }
    return kept;
  }

  /** The target as sent, less the parameters that name the client or usually hold a key. */
  String target(String sent) {
    int mark = sent.indexOf('?');
    if (mark < 0) {
      return sent;
    }
    List<String> secret = new ArrayList<>(SECRET_PARAMETERS);
    sources(Source.Kind.QUERY).forEach(secret::add);
    secret.removeIf(this::isListed);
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
    Clients.Client known = clients.known().get(name);
    boolean namedByKey = known != null && !known.apiKeyHashes().isEmpty();
    return !namedByKey && clients.from().stream().anyMatch(from -> sendsSecret(request, from))
        ? "sha256:" + Sha256.hex(name.getBytes(UTF_8))
        : name;
  }

  private boolean sendsSecret(RequestHead request, Source source) {
    String name = source.name().toLowerCase(Locale.ROOT);
    if (source.kind() == Source.Kind.QUERY) {
      String query = request.target().substring(request.target().indexOf('?') + 1);
      return !isListed(name) && hasParameter(query, List.of(source.name()));
    }
    if (source.kind() == Source.Kind.COOKIE) {
      return !isListed("cookie") && request.headers().contains("cookie");
    }
    return source.kind() == Source.Kind.HEADER
        && !isListed(name)
        && request.headers().contains(name)
        && SECRET_WORDS.stream().anyMatch(name::contains);
  }

  /** Reads names as the engine does, so that no spelling which names a client gets through. */
  private static boolean hasParameter(String query, List<String> names) {
    Target target = Target.parse("/?" + query);
    return target != null && names.stream().anyMatch(name -> !target.query(name).isEmpty());
  }

  private boolean holdsKey(String header) {
    return sources(Source.Kind.API_KEY).anyMatch(header::equalsIgnoreCase);
  }

  private Stream<String> sources(Source.Kind kind) {
    List<Source> tokens = clients.jwt() == null ? List.of() : clients.jwt().from();
    return Stream.concat(clients.from().stream(), tokens.stream())
        .filter(source -> source.kind() == kind)
        .map(Source::name);
  }

  private boolean isListed(String name) {
    return keep.stream().anyMatch(name::equalsIgnoreCase);
  }
}
