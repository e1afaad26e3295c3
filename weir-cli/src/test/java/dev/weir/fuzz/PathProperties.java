package dev.weir.fuzz;

import static dev.weir.fuzz.Fuzzed.require;
import static dev.weir.fuzz.Fuzzed.requireSame;

import dev.weir.policy.Route;
import dev.weir.request.AbsoluteUrl;
import dev.weir.request.Latin1Text;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import dev.weir.route.PathRewrite;
import dev.weir.route.ResolvedClientOrigin;
import dev.weir.route.RouteCandidate;
import dev.weir.route.Router;
import java.util.List;

/** A request's target: normalising, routing and rewriting. */
final class PathProperties {
  private static final List<Route> ROUTES =
      Inputs.policy(
              """
              routes:
                login: { path: /login, to: "http://127.0.0.1:9000" }
                item: { path: "/a/{id}/b", rewrite: "/safe/{id}", to: "http://127.0.0.1:9000" }
                files: { path: /f/**, rewrite: "/safe/{**}", to: "http://127.0.0.1:9000" }
                api: { path: /api/**, strip_prefix: /api, to: "http://127.0.0.1:9000" }
                cut:
                  regex: "/r/(?<x>.)(?<y>.*)"
                  rewrite: "/safe/{y}/{x}"
                  to: http://127.0.0.1:9000
                search: { path: /s, query: { q: a }, to: "http://127.0.0.1:9000" }
                rest: { path: /**, to: "http://127.0.0.1:9000" }
              """)
          .routes();
  private static final Router ROUTER = new Router(ROUTES);

  private PathProperties() {}

  static void check(String input) {
    AbsoluteUrl url = AbsoluteUrl.split(input);
    RequestTarget target = RequestTarget.parse(url == null ? input : url.target());
    if (target == null || input.equals("*")) {
      return;
    }
    String path = target.path(true);
    require(path.matches("/|(/(?!\\.\\.?(/|\\z))[^/\\\\\\x00-\\x1f]++)++"), "it is plain", path);
    requireSame(parsed(escaped(path)).path(true), path, "normalising twice changes nothing");

    RequestTarget forwarded = parsed(target.forwarded());
    requireSame(forwarded.forwarded(), target.forwarded(), "a second gateway changes nothing");
    requireSame(forwarded.path(true), path, "the upstream gets the path that was judged");
    RouteCandidate match = route(target);
    requireSame(route(forwarded), match, "the forwarded path meets the same route");
    requireSame(route(parsed("/x/.." + target.forwarded())), match, "a detour is the same route");
    checkRewrite(target, match);
  }

  private static void checkRewrite(RequestTarget target, RouteCandidate match) {
    Route route = ROUTES.get(match.index());
    PathRewrite rewrite = PathRewrite.of(route.transform());
    String made = rewrite == null ? null : rewrite.apply(target, match, false);
    if (made != null) {
      RequestTarget onward = parsed(made);
      requireSame(onward.forwarded(), made, "a rewrite makes no dot segment");
      requireSame(onward.query("q"), target.query("q"), "a rewrite keeps the query");
      require(
          route.transform().rewrite() == null || (onward.path() + "/").startsWith("/safe/"),
          "a rewrite stays in its folder",
          made);
    }
  }

  private static RequestTarget parsed(String text) {
    RequestTarget target = RequestTarget.parse(text);
    require(target != null, "Weir accepts a target of its own making", text);
    return target;
  }

  private static RouteCandidate route(RequestTarget target) {
    RequestView request = Inputs.request(target.forwarded());
    RouteCandidate match =
        ROUTER.find(request, target, new ResolvedClientOrigin(request.peer(), false));
    require(match != null, "/** matches every path", target.path());
    return match;
  }

  private static String escaped(String path) {
    StringBuilder escaped = new StringBuilder();
    for (char c : Latin1Text.toBytes(path).toCharArray()) {
      escaped.append(c == '/' ? "/" : "%" + Integer.toHexString(c));
    }
    return escaped.toString();
  }
}
