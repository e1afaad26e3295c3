package dev.weir.engine.cors;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import dev.weir.route.PreflightTargetRequest;
import java.util.Iterator;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The request that a CORS preflight asks permission to send, as far as the preflight tells of it.
 */
final class PreflightedRequest extends PreflightTargetRequest {
  private static final String REQUEST_METHOD = "access-control-request-method";

  /** What a browser may add to the request without naming it first. */
  private static final Set<String> UNANNOUNCED =
      Set.of("accept", "accept-language", "content-language", "content-type", "cookie", "range");

  private final RequestView preflight;
  private final String method;

  PreflightedRequest(RequestView preflight) {
    this.preflight = preflight;
    this.method = preflight.header(REQUEST_METHOD).next().toString();
  }

  static boolean isAnnouncedBy(RequestView request) {
    return request.method().equals("OPTIONS")
        && !request.hasBody()
        && request.header("origin").hasNext()
        && request.header(REQUEST_METHOD).hasNext();
  }

  @Override
  protected boolean willHave(String header) {
    for (var lines = header("access-control-request-headers"); lines.hasNext(); ) {
      for (String name : lines.next().toString().split(",", -1)) {
        if (name.strip().equalsIgnoreCase(header)) {
          return true;
        }
      }
    }
    return false;
  }

  @Override
  protected boolean mayHave(String header) {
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
  public boolean isSecure() {
    return preflight.isSecure();
  }

  @Override
  public IpAddress peer() {
    return preflight.peer();
  }
}
