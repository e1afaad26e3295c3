package dev.weir.gateway.filter;

import dev.weir.engine.cors.CorsPreflights;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.plugin.Action;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Headers;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.Response;
import dev.weir.plugin.UpstreamRequest;
import dev.weir.policy.CorsSettings;
import io.netty.util.AsciiString;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A route's {@code cors}: responds to preflights, and lets other origins read its responses. */
final class CorsFilter implements Filter {
  static final String ALLOW_ORIGIN = "Access-Control-Allow-Origin";
  static final String EXPOSE_HEADERS = "Access-Control-Expose-Headers";

  /** A script sees no header outside a short list unless the response names it. */
  static final String OWN_HEADERS =
      "Retry-After, X-RateLimit-Limit, X-RateLimit-Remaining, X-RateLimit-Reset, RateLimit,"
          + " RateLimit-Policy, Weir-Fallback, X-Request-Id, Age, grpc-status, grpc-message";

  private static final String PREFIX = "Access-Control-";
  private static final Action PREFLIGHT_RESPONSE = Action.respond(Response.of(204));

  private final Set<String> origins;
  private final @Nullable Pattern subdomains;
  private final boolean credentials;
  private final String methods;
  private final String headers;
  private final String exposed;
  private final String maxAge;

  CorsFilter(CorsSettings cors) {
    origins = Set.copyOf(cors.origins());
    String wildcards =
        cors.origins().stream()
            .filter(origin -> origin.contains("://*."))
            .map(origin -> Pattern.quote(origin).replace("*", "\\E[\\w-][\\w.-]{0,252}\\Q"))
            .collect(Collectors.joining("|"));
    subdomains = wildcards.isEmpty() ? null : Pattern.compile(wildcards);
    credentials = cors.credentials();
    methods = String.join(", ", cors.methods());
    headers = String.join(", ", cors.headers());
    exposed = cors.expose().stream().reduce(OWN_HEADERS, (all, name) -> all + ", " + name);
    maxAge = Long.toString(cors.maxAge().toSeconds());
  }

  @Override
  public Action onUpstreamRequest(FilterContext context, UpstreamRequest request) {
    return isPreflight(context) ? PREFLIGHT_RESPONSE : Action.CONTINUE;
  }

  @Override
  public void onResponse(FilterContext context, OutgoingResponse response) {
    Headers asked = context.request().headers();
    Headers out = response.headers();
    removeUpstreamRules(FilterHeaders.listOf(out));
    String origin = asked.get("Origin");
    boolean any = origins.contains("*");
    if (!any) {
      out.add("Vary", "Origin");
    }
    if (!any && (origin == null || !allows(origin))) {
      return;
    }
    out.add(ALLOW_ORIGIN, any || origin == null ? "*" : origin);
    if (credentials) {
      out.add(PREFIX + "Allow-Credentials", "true");
    }
    if (isPreflight(context)) {
      allow(PREFIX + "Allow-Methods", methods, asked.get(PREFIX + "Request-Method"), out);
      allow(PREFIX + "Allow-Headers", headers, asked.get(PREFIX + "Request-Headers"), out);
      out.add(PREFIX + "Max-Age", maxAge);
    } else {
      out.add(EXPOSE_HEADERS, exposed);
    }
  }

  private boolean allows(String origin) {
    return origins.contains(origin) || (subdomains != null && subdomains.matcher(origin).matches());
  }

  private static boolean isPreflight(FilterContext context) {
    return CorsPreflights.isPreflight(BuiltInFilterContext.of(context).ticket());
  }

  private static void removeUpstreamRules(HeaderList headers) {
    for (int i = headers.size() - 1; i >= 0; i--) {
      AsciiString name = headers.name(i);
      if (name.regionMatches(true, 0, PREFIX, 0, PREFIX.length())
          && !HeaderNames.same(name, EXPOSE_HEADERS)) {
        headers.removeAt(i);
      }
    }
  }

  private static void allow(String name, String listed, @Nullable String asked, Headers out) {
    String allowed = listed.isEmpty() ? asked : listed;
    if (allowed != null) {
      out.add(name, allowed);
    }
  }
}
