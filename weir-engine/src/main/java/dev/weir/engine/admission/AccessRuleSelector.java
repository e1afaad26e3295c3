package dev.weir.engine.admission;

import dev.weir.access.CompiledAccess;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.RouteCandidate;
import dev.weir.route.Router;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the access rules for a request. A backend may read an ambiguous path, a repeated header
 * or an override of the method or URL otherwise than Weir does, so the request must satisfy the
 * rules of every route that some reading leads to.
 */
final class AccessRuleSelector {
  private static final List<String> METHOD_OVERRIDES =
      List.of("x-http-method-override", "x-http-method", "x-method-override");
  private static final List<String> URL_OVERRIDES = List.of("x-original-url", "x-rewrite-url");

  /** More overrides than this are taken for a conflict, and are not routed one by one. */
  private static final int MAX_OVERRIDES = 4;

  private final Router router;
  private final List<CompiledRoute> routes;
  private final boolean anyRules;

  AccessRuleSelector(Router router, List<CompiledRoute> routes) {
    this.router = router;
    this.routes = routes;
    this.anyRules = routes.stream().anyMatch(route -> route.access != null);
  }

  /** Gives the context the strictest of those rules, or marks it ambiguous if none is. */
  void select(RequestContext context, RouteCandidate match) {
    CompiledRoute route = routes.get(match.index());
    CompiledAccess strictest = route.access;
    // A request that is redirected reaches no backend that could misread it.
    List<RouteCandidate> others =
        anyRules && route.redirect == null ? otherReadings(context) : List.of();
    for (int i = 0; i < others.size(); i++) {
      CompiledAccess other = routes.get(others.get(i).index()).access;
      if (other != null
          && (strictest == null || !strictest.policy().isAsStrictAs(other.policy()))) {
        context.ambiguous |= strictest != null && !other.policy().isAsStrictAs(strictest.policy());
        strictest = other;
      }
    }
    context.restrictTo(strictest);
  }

  private List<RouteCandidate> otherReadings(RequestContext context) {
    RequestView request = context.request();
    RequestTarget target = context.target();
    List<String> urls = values(request, URL_OVERRIDES, List.of());
    List<String> methods = values(request, METHOD_OVERRIDES, methodsIn(target));
    if (urls.isEmpty() && methods.isEmpty()) {
      return router.isOnlyReading(target)
          ? List.of()
          : router.findAll(request, target, context.origin());
    }
    context.overridden = true;
    List<RouteCandidate> found = new ArrayList<>();
    context.ambiguous = urls.size() + methods.size() > MAX_OVERRIDES;
    for (int u = -1; u < urls.size() && !context.ambiguous; u++) {
      RequestTarget reading =
          u < 0 ? target : RequestTarget.parse(urls.get(u).replaceFirst("(?i)^https?://[^/]*", ""));
      context.ambiguous = reading == null;
      for (int m = -1; m < methods.size() && reading != null; m++) {
        RequestView view = m < 0 ? request : new MethodOverride(methods.get(m).strip(), request);
        found.addAll(router.findAll(view, reading, context.origin()));
      }
    }
    return found;
  }

  /** PHP reads a dot in a parameter's name as an underscore. */
  private static List<String> methodsIn(RequestTarget target) {
    List<String> dotted = target.query(".method");
    return dotted.isEmpty()
        ? target.query("_method")
        : Stream.concat(dotted.stream(), target.query("_method").stream()).toList();
  }

  private static List<String> values(RequestView request, List<String> headers, List<String> more) {
    List<String> values = more;
    for (int i = 0; i < headers.size(); i++) {
      Iterator<? extends CharSequence> lines = request.headerInAnySpelling(headers.get(i));
      if (lines.hasNext()) {
        List<String> longer = new ArrayList<>(values);
        lines.forEachRemaining(line -> longer.add(line.toString()));
        values = longer;
      }
    }
    return values;
  }

  private record MethodOverride(String method, RequestView sent) implements RequestView {
    @Override
    public String target() {
      return sent.target();
    }

    @Override
    public @Nullable CharSequence host() {
      return sent.host();
    }

    @Override
    public Iterator<? extends CharSequence> header(String name) {
      return sent.header(name);
    }

    @Override
    public IpAddress peer() {
      return sent.peer();
    }
  }
}
