package dev.weir.engine.admission;

import static java.util.Objects.requireNonNull;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.RequestOrigin;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Stands in for the request that a call in code does not have. */
final class EmptyRequest implements RequestView {
  static final EmptyRequest INSTANCE = new EmptyRequest();

  final RequestTarget target = requireNonNull(RequestTarget.parse("/"));
  final RequestOrigin origin = new RequestOrigin(new IpAddress(0, 0), true);

  private EmptyRequest() {}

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
