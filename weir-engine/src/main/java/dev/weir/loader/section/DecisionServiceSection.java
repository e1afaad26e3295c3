package dev.weir.loader.section;

import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.policy.FixedResponse;
import dev.weir.policy.Route;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.policy.Upstream;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code decision_service} key, and the rules that such a service cannot honour. */
final class DecisionServiceSection {
  private static final int MAX_NAMES = 20;

  static final SettingKey<Endpoint> LISTEN =
      SettingKey.of(
              "listen",
              EndpointTypes.PRIVATE,
              "Its address. A port alone means `127.0.0.1`. Whoever can reach it is trusted.")
          .required()
          .mistakenFor("port", "address");
  static final SettingKey<SectionValues> SERVICE =
      SettingKey.of(
          "decision_service",
          new SectionSettingType(
                  "decision service",
                  "'decision_service'",
                  "The port that nginx, Caddy, Traefik and Envoy ask.",
                  List.of(LISTEN))
              .orFirstValue(),
          "Makes decisions for [other proxies](../guides/decision-service.md) from this policy.");

  private DecisionServiceSection() {}

  /** Warns of each rule that needs a body or a response, or that only a proxy can carry out. */
  static void nameLeftOut(
      SectionValues top, LimitIndex limits, List<Route> routes, Collection<Upstream> upstreams) {
    if (!top.has(SERVICE)) {
      return;
    }
    limits.byName().forEach(DecisionServiceSection::nameLeftOut);
    SettingValue at = top.slot(SERVICE);
    warn(
        at,
        "sees no responses, so its requests never open the breaker of: ",
        names(routes, route -> route.breaker() != null));
    warn(
        at,
        "sees no responses, so it leaves out the concurrency of: ",
        upstreams.stream().filter(each -> each.concurrency() != null).map(Upstream::name));
    warn(
        at,
        "only passes or refuses, so it leaves out the fallbacks of: ",
        names(routes, route -> !route.fallbacks().isEmpty()));
    warn(
        at,
        "takes a 2xx 'respond' for a pass, so the proxy's own upstream responds for: ",
        names(routes, route -> isSuccess(route.respond())));
  }

  private static void nameLeftOut(String name, LimitIndex.DeclaredLimit declared) {
    String unseen = declared.limit().needsBeyondHeaders();
    SettingValue at = declared.values().slot();
    if (unseen != null) {
      at.keyWarn(
          "the decision service leaves out limit %s: it never sees %s".formatted(name, unseen));
    } else if (declared.limit().surge() != null) {
      at.keyWarn(
          "the decision service keeps limit %s at its usual rate: 'surge' needs to see the upstream's responses"
              .formatted(name));
    }
  }

  private static boolean isSuccess(@Nullable FixedResponse response) {
    return response != null && response.status() < 300;
  }

  private static Stream<String> names(List<Route> routes, Predicate<Route> test) {
    return routes.stream().filter(test).map(Route::name);
  }

  private static void warn(SettingValue at, String what, Stream<String> names) {
    List<String> all = names.toList();
    if (!all.isEmpty()) {
      String first = String.join(", ", all.subList(0, Math.min(all.size(), MAX_NAMES)));
      String more = all.size() > MAX_NAMES ? " and " + (all.size() - MAX_NAMES) + " more" : "";
      at.keyWarn("the decision service " + what + first + more);
    }
  }
}
