package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.ResolvedClientOrigin;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Stands in for the request that a call in code does not have. */
final class InCodeCallRequest implements RequestView {
  static final InCodeCallRequest INSTANCE = new InCodeCallRequest();

  final RequestTarget target = requireNonNull(RequestTarget.parse("/"));
  final ResolvedClientOrigin origin = new ResolvedClientOrigin(new IpAddress(0, 0), true);

  private InCodeCallRequest() {}

  @Override
  public String method() {
    return "";
  }

  @Override
  public String target() {
    return "/";
  }

  @Override
  public @Nullable CharSequence host() {
    return null;
  }

  @Override
  public Iterator<? extends CharSequence> header(String name) {
    return Collections.emptyIterator();
  }

  @Override
  public IpAddress peer() {
    return origin.address();
  }
}
