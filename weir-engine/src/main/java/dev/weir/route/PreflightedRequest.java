package dev.weir.route;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import java.util.Iterator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The request that a CORS preflight asks leave to send, as far as the preflight tells of it. */
public final class PreflightedRequest implements RequestView {
  /** What a browser may add to the request without naming it first. */
  private static final Set<String> UNANNOUNCED =
      Set.of("accept", "accept-language", "content-language", "content-type", "cookie", "range");

  private final RequestView preflight;
  private final String method;

  private PreflightedRequest(RequestView preflight, String method) {
    this.preflight = preflight;
    this.method = method;
  }

  /** Null unless the request is a preflight. */
  public static @Nullable PreflightedRequest by(RequestView request) {
    if (!request.method().equals("OPTIONS")
        || request.hasBody()
        || !request.header("origin").hasNext()) {
      return null;
    }
    Iterator<? extends CharSequence> methods = request.header("access-control-request-method");
    return methods.hasNext() ? new PreflightedRequest(request, methods.next().toString()) : null;
  }

  /** Whether the request will have this header, with a value that is not known yet. */
  boolean names(String header) {
    for (var lines = header("access-control-request-headers"); lines.hasNext(); ) {
      for (String name : lines.next().toString().split(",", -1)) {
        if (name.strip().equalsIgnoreCase(header)) {
          return true;
        }
      }
    }
    return false;
  }

  static boolean mayGoUnnamed(String header) {
    return UNANNOUNCED.contains(header);
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public String target() {
    return preflight.target();
  }

  @Override
  public @Nullable CharSequence host() {
    return preflight.host();
  }

  @Override
  public Iterator<? extends CharSequence> header(String name) {
    return preflight.header(name);
  }

  @Override
  public IpAddress peer() {
    return preflight.peer();
  }
}
