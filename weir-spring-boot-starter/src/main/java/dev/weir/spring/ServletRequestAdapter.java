package dev.weir.spring;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletRequestWrapper;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A servlet request as it arrived. Spring's forwarded-header filter believes the address that the
 * client wrote, so this looks beneath every wrapper, and leaves that to {@code trusted_proxies}.
 */
final class ServletRequestAdapter implements RequestView {
  static final String FORWARDED_FOR = "x-forwarded-for";

  /** The attribute that holds an {@link OriginalPeer}. */
  static final String ARRIVAL = "dev.weir.arrival";

  /** What a server that reads forwarded headers itself was about to overwrite. */
  record OriginalPeer(String peer, List<String> forwardedFor) {}

  private final HttpServletRequest request;
  private final @Nullable OriginalPeer arrival;
  private final IpAddress peer;

  ServletRequestAdapter(ServletRequest wrapped) {
    ServletRequest inner = wrapped;
    while (inner instanceof ServletRequestWrapper wrapper) {
      inner = wrapper.getRequest();
    }
    request = (HttpServletRequest) inner;
    arrival = (OriginalPeer) request.getAttribute(ARRIVAL);
    peer = PeerAddresses.of(arrival == null ? request.getRemoteAddr() : arrival.peer);
  }

  @Override
  public String method() {
    return request.getMethod();
  }

  @Override
  public String target() {
    String query = request.getQueryString();
    return query == null ? request.getRequestURI() : request.getRequestURI() + "?" + query;
  }

  @Override
  public CharSequence host() {
    String host = request.getHeader("host");
    return host == null ? request.getServerName() : host;
  }

  @Override
  public Iterator<String> header(String name) {
    return arrival != null && name.equals(FORWARDED_FOR)
        ? arrival.forwardedFor.iterator()
        : request.getHeaders(name).asIterator();
  }

  @Override
  public boolean isSecure() {
    return request.isSecure();
  }

  @Override
  public IpAddress peer() {
    return peer;
  }
}
