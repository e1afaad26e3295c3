package dev.weir.embedded;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.Fallback;
import dev.weir.policy.HttpStatusSet;
import dev.weir.policy.Limit;
import dev.weir.policy.MatchConditions;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.RequestTransform;
import dev.weir.policy.Route;
import dev.weir.policy.Upstream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Names the rules of a policy that need more than an application can give. */
public final class UnsupportedRuleCheck {
  private final Set<String> found = new LinkedHashSet<>();

  private UnsupportedRuleCheck() {}

  /** Why calls cannot be guarded by this route; null if they can. */
  public static @Nullable String byCalls(Policy policy, String name) {
    Route route =
        policy.routes().stream().filter(r -> r.name().equals(name)).findFirst().orElse(null);
    if (route == null) {
      return "there is no route '"
          + name
          + "'"
          + SpellingSuggester.among(name, policy.routes().stream().map(Route::name).toList());
    }
    if (!route.access().isOpen()) {
      return "route '%s' has access rules, which a call cannot be checked against; give it 'in_code: true'"
          .formatted(name);
    }
    for (Limit limit : route.limits()) {
      String need = AbuseSettings.owns(limit) ? null : needOf(limit);
      if (need != null) {
        return "limit %s needs %s, which a call does not have; %s"
            .formatted(
                limit.fullName(),
                need,
                policy.limits().contains(limit)
                    ? "give route '"
                        + name
                        + "' 'in_code: true', or list the limit in its 'skip_limits'"
                    : "a call has only its client, and status 200 or 500");
      }
    }
    return null;
  }

  private static @Nullable String needOf(Limit limit) {
    for (RequestAttribute part : limit.per()) {
      if (part.kind() != RequestAttribute.AttributeKind.CLIENT
          && part.kind() != RequestAttribute.AttributeKind.ROUTE) {
        return "'" + part.label() + "'";
      }
    }
    if (testsRequest(limit.when()) || testsRequest(limit.unless())) {
      return "a request for its 'when' or 'unless'";
    }
    if (limit.surge() != null) {
      return "addresses for its 'surge'";
    }
    HttpStatusSet kept = limit.chargeOn();
    if (kept != null
        && !kept.contains(EmbeddedCall.SUCCEEDED)
        && !kept.contains(EmbeddedCall.FAILED)) {
      return "the statuses of its 'charge_on'";
    }
    return limit.settle() == null ? null : "a response for its 'settle'";
  }

  private static boolean testsRequest(@Nullable MatchConditions c) {
    return c != null
        && !(c.paths().isEmpty()
            && c.regex() == null
            && c.scheme() == null
            && c.hosts().isEmpty()
            && c.methods().isEmpty()
            && c.ips().isEmpty()
            && c.headers().isEmpty()
            && c.query().isEmpty());
  }

  static boolean readsBody(Limit limit) {
    return limit.isPer(RequestAttribute.AttributeKind.BODY);
  }

  /**
   * With a null {@code basePath}, Weir sees no requests, and what is meant for them goes unsaid.
   */
  static List<String> in(Policy policy, CompiledPolicy compiled, @Nullable String basePath) {
    UnsupportedRuleCheck rules = new UnsupportedRuleCheck();
    rules.note(
        policy.clients().sql() != null, "clients.sql is not read; only clients.known applies");
    rules.note(policy.abuse() != null, "'abuse' is not applied: only 'weir run' flags clients");
    for (CompiledLimit limit : compiled.limits()) {
      rules.note(
          limit.lastingCounts() != null && policy.server().stateDir() == null,
          "limit "
              + limit.limit().fullName()
              + " starts from zero at each restart; a 'state_dir' or a 'store' would keep it");
      rules.note(
          limit.learned() != null,
          "limit " + limit.limit().fullName() + ": 'learn' is not applied, so it keeps its 'rate'");
    }
    for (Upstream upstream : policy.upstreams().values()) {
      rules.note(
          upstream.load() != null, "upstream " + upstream.name() + ": 'load' is not applied");
      rules.note(
          upstream.discovery() != null,
          "upstream " + upstream.name() + ": 'discover' is not applied");
    }
    for (Route route : policy.routes()) {
      if (route.inCode()) {
        rules.note(
            !route.fallbacks().isEmpty() || route.respond() != null,
            "route "
                + route.name()
                + ": 'fallback' and 'respond' are not applied; give a fallback in code");
      } else if (basePath != null) {
        route.limits().forEach(rules::check);
        rules.check(route, basePath);
      }
    }
    if (basePath != null) {
      if (policy.accessPolicies().stream().anyMatch(access -> access.forward() != null)) {
        throw new IllegalStateException("only 'weir run' can apply 'auth' with 'forward'");
      }
      policy.limits().forEach(rules::check);
      rules.note(policy.server().acmeChallenges() != null, "'acme_challenges' is not served");
      var observing = policy.server().telemetry();
      rules.note(observing.tracing() != null, "'tracing' is not applied");
      rules.note(observing.accessLog() != null, "'access_log' is not written");
      rules.note(observing.decisionLog() != null, "'decision_log' is not written");
    }
    return List.copyOf(rules.found);
  }

  private void check(Limit limit) {
    String it = "limit " + limit.fullName();
    note(readsBody(limit), it + " is not applied: its key is in the body, which is not read");
    note(
        limit.settle() != null, it + ": 'settle' is not read, so each request costs its 'reserve'");
  }

  private void check(Route route, String basePath) {
    String it = "route " + route.name() + ": ";
    if (!route.filters().isEmpty()) {
      // A filter may be all that keeps clients out.
      throw new IllegalStateException(it + "only 'weir run' can apply its 'filters'");
    }
    note(route.cache() != null, it + "'cache' is not applied");
    note(route.compress(), it + "'compress' is not applied; set server.compression.enabled");
    note(route.cors() != null, it + "'cors' is not applied");
    note(
        !route.transform().equals(RequestTransform.NONE),
        it + "the request is not rewritten, and gets no 'set_headers'");
    note(route.responseHeaders().containsValue(""), it + "'response_headers' removes no header");
    for (Fallback fallback : route.fallbacks()) {
      found.add(
          fallback instanceof Fallback.Fixed
              ? it
                  + "fallback 'respond' applies while it is open, shed or off, but not instead of the application's own errors"
              : it
                  + "fallback '"
                  + fallback.getClass().getSimpleName().toLowerCase(Locale.ROOT)
                  + "' is not applied");
    }
    for (String path : route.conditions().paths()) {
      note(
          !mayLieUnder(path, basePath),
          it
              + "a path never matches: paths are as the client sends them, so start it with "
              + basePath);
    }
  }

  private static boolean mayLieUnder(String pattern, String basePath) {
    String[] own = pattern.split("/", -1);
    String[] base = basePath.replaceAll("/$", "").split("/", -1);
    for (int i = 1; i < base.length; i++) {
      if (i < own.length && own[i].equals("**")) {
        return true;
      }
      if (i == own.length || !(own[i].equalsIgnoreCase(base[i]) || own[i].matches(".*[*{].*"))) {
        return false;
      }
    }
    return true;
  }

  private void note(boolean holds, String rule) {
    if (holds) {
      found.add(rule);
    }
  }
}
