package dev.weir.explain;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.admission.AdmissionPreview;
import dev.weir.engine.cors.CorsPreflights;
import dev.weir.json.StructuredOutput;
import dev.weir.limit.Algorithm;
import dev.weir.overload.ConcurrencyBounds;
import dev.weir.policy.CacheSettings;
import dev.weir.policy.CorsSettings;
import dev.weir.policy.DiscoverySettings;
import dev.weir.policy.Fallback;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import dev.weir.policy.Upstream;
import dev.weir.route.PathRewrite;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What {@code weir explain} says of a request beyond its limits: where it goes, in what shape, and
 * what responds in the upstream's place. Any header's value may be a secret, so none is shown.
 */
record ForwardingExplanation(Route route, AdmissionPreview preview, Policy policy) {
  List<StructuredOutput> split() {
    List<StructuredOutput> sides = new ArrayList<>();
    for (int i = 0; route.to().size() > 1 && i < route.to().size(); i++) {
      sides.add(
          new StructuredOutput()
              .with("upstream", policy.shown(route.to().get(i).upstream()))
              .with("weight", route.to().get(i).weight())
              .with("this_caller", i == preview.splitIndex()));
    }
    return sides;
  }

  /** Null unless this client's upstream has a {@code discover}. */
  @Nullable String discovery() {
    DiscoverySettings found =
        route.to().isEmpty()
            ? null
            : upstream(route.to().get(preview.splitIndex()).upstream()).discovery();
    return found == null
        ? null
        : "the servers that %s lists for %s, read every %s"
            .formatted(
                found.source(), found.shownService(), SettingFormatter.duration(found.every()));
  }

  /** Null unless this client's upstream, or a fallback's, has a {@code concurrency}. */
  @Nullable StructuredOutput overload() {
    if (route.upstreams().stream().allMatch(name -> upstream(name).concurrency() == null)) {
      return null;
    }
    String own = route.to().isEmpty() ? null : route.to().get(preview.splitIndex()).upstream();
    int ofClient = preview.client().priority();
    return new StructuredOutput()
        .with("concurrency", own == null ? null : concurrency(own))
        .with("load", own == null ? null : load(upstream(own).load()))
        .with("priority", route.priority() + ofClient)
        .with("priority_from", "the route's " + route.priority() + " and the client's " + ofClient);
  }

  private Upstream upstream(String name) {
    return requireNonNull(policy.upstreams().get(name));
  }

  private @Nullable String concurrency(String upstream) {
    ConcurrencyBounds bounds = upstream(upstream).concurrency();
    if (bounds == null) {
      return null;
    }
    if (bounds.equals(Upstream.UNTIL_CUT)) {
      return "no limit until load cuts it";
    }
    return bounds.isFixed()
        ? "at most " + bounds.max()
        : "adaptive, from " + bounds.min() + " to " + bounds.max();
  }

  private @Nullable String load(Upstream.@Nullable LoadMetricSettings load) {
    return load == null
        ? null
        : "cut to %s every %s while %s is above %s"
            .formatted(
                SettingFormatter.percent(load.cutTo()),
                SettingFormatter.duration(load.every()),
                policy.shown(load.metric().name()),
                BigDecimal.valueOf(load.above()).stripTrailingZeros().toPlainString());
  }

  /** Null if the request goes on as it came. */
  @Nullable StructuredOutput request() {
    RequestTransform transform = route.transform();
    if (route.to().isEmpty() || transform.equals(RequestTransform.NONE)) {
      return null;
    }
    return new StructuredOutput()
        .with("path", path(PathRewrite.of(transform), transform.rewrite()))
        .with("preserve_host", transform.preserveHost())
        .with("set_headers", headers(transform.setHeaders()));
  }

  List<String> responseHeaders() {
    return headers(route.responseHeaders());
  }

  @Nullable StructuredOutput cors() {
    CorsSettings cors = route.cors();
    return cors == null
        ? null
        : new StructuredOutput()
            .with("origins", cors.origins().stream().map(policy::shown).toList())
            .with("credentials", cors.credentials());
  }

  @Nullable StructuredOutput cache() {
    CacheSettings cache = route.cache();
    return cache == null
        ? null
        : new StructuredOutput().with("default_ttl", SettingFormatter.duration(cache.defaultTtl()));
  }

  List<StructuredOutput> fallbacks() {
    return CorsPreflights.isPreflight(preview) || route.maintenance() != null
        ? List.of()
        : route.fallbacks().stream().map(this::fallback).toList();
  }

  private StructuredOutput fallback(Fallback fallback) {
    HttpStatusSet on = route.fallbackStatuses().get(fallback);
    StructuredOutput outline = settingsOf(fallback);
    return on == null ? outline : outline.with("on", SettingFormatter.statuses(on));
  }

  private StructuredOutput settingsOf(Fallback fallback) {
    StructuredOutput outline = new StructuredOutput();
    if (fallback instanceof Fallback.Cache cache) {
      return outline
          .with("kind", "cache")
          .with("max_age", SettingFormatter.duration(cache.maxAge()))
          .with("shared", cache.shared());
    }
    if (fallback instanceof Fallback.To to) {
      return outline
          .with("kind", "upstream")
          .with("to", policy.shown(to.upstream()))
          .with("concurrency", concurrency(to.upstream()))
          .with(
              "path",
              path(to.rewrite() == null ? null : PathRewrite.of(to.rewrite()), to.rewrite()))
          .with("set_headers", headers(to.setHeaders()));
    }
    if (fallback instanceof Fallback.Queue queue) {
      String pace = SettingFormatter.rate(queue.pace(), Algorithm.LEAKY_BUCKET);
      return outline
          .with("kind", "queue")
          .with("name", queue.shownName())
          .with("redeliver", queue.redeliver())
          .with("pace", queue.redeliver() ? pace : null)
          .with("keep_headers", queue.keepHeaders());
    }
    return outline
        .with("kind", "respond")
        .with("status", ((Fallback.Fixed) fallback).response().status());
  }

  /** Without its query, and with nothing that came from the environment. */
  private @Nullable String path(@Nullable PathRewrite rewrite, @Nullable String template) {
    String asked = requireNonNull(preview.target()).path(true);
    if (template != null && (isHidden(template) || isHidden(asked))) {
      return policy.shown(template);
    }
    String target = rewrite == null || isHidden(asked) ? null : preview.rewritten().apply(rewrite);
    return target == null ? null : target.replaceFirst("(?s)\\?.*", "");
  }

  private List<String> headers(Map<String, String> settings) {
    List<String> lines = new ArrayList<>();
    settings.forEach(
        (name, value) -> {
          String source = isHidden(value) ? " to " + policy.shown(value) : "";
          lines.add(name + (value.isEmpty() ? " is removed" : " is set" + source));
        });
    return lines;
  }

  private boolean isHidden(String value) {
    return !policy.shown(value).equals(value);
  }
}
