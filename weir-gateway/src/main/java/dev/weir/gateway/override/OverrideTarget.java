package dev.weir.gateway.override;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.route.CompiledRoute;
import dev.weir.policy.Policy;
import dev.weir.policy.Route;
import java.net.URLEncoder;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an override is about.
 *
 * @param name a route's name, a limit's full name or a client; empty for maintenance
 */
public record OverrideTarget(OverriddenSetting kind, String name) {
  public static final OverrideTarget MAINTENANCE =
      new OverrideTarget(OverriddenSetting.MAINTENANCE, "");

  /** Which setting. Its label is a part of the store's format. */
  public enum OverriddenSetting {
    ENABLED("/api/routes/*/enabled", "false or true"),
    BREAKER("/api/routes/*/breaker", "\"open\" or \"closed\", with the quotes"),
    MODE("/api/limits/*/mode", "\"shadow\" or \"enforce\", with the quotes"),
    SPARED("/api/abuse/spared/*", "true"),
    MAINTENANCE("/api/maintenance", "true, false or a response such as {\"status\": 503}");

    private final String path;
    private final String values;

    OverriddenSetting(String path, String values) {
      this.path = path;
      this.values = values;
    }

    /** On the admin port, with a star for the name. */
    public String path() {
      return path;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }

    /** A sentence on the values that it takes. */
    public String advice() {
      return "Send " + values + ".";
    }

    /**
     * Checks a JSON value.
     *
     * @throws IllegalArgumentException with a cause to show to the user
     */
    public void check(@Nullable Object value) {
      if (this == MAINTENANCE && value instanceof Map<?, ?>) {
        ActiveOverrides.maintenanceResponse(value);
        return;
      }
      List<?> allowed =
          switch (this) {
            case ENABLED, MAINTENANCE -> List.of(true, false);
            case SPARED -> List.of(true);
            case BREAKER -> List.of("open", "closed");
            case MODE -> List.of("shadow", "enforce");
          };
      if (value == null || !allowed.contains(value)) {
        throw new IllegalArgumentException(advice());
      }
    }
  }

  /** All that can be overridden in a compiled policy, but for clients. */
  public static Set<OverrideTarget> allIn(CompiledPolicy compiledPolicy) {
    Set<OverrideTarget> all = new HashSet<>(List.of(MAINTENANCE));
    for (CompiledRoute each : compiledPolicy.routes()) {
      Route route = each.route();
      all.add(new OverrideTarget(OverriddenSetting.ENABLED, route.name()));
      if (route.breaker() != null) {
        all.add(new OverrideTarget(OverriddenSetting.BREAKER, route.name()));
      }
    }
    for (CompiledLimit limit : compiledPolicy.limits()) {
      if (!limit.isWarmUp()) {
        all.add(new OverrideTarget(OverriddenSetting.MODE, limit.limit().fullName()));
      }
    }
    return all;
  }

  /** What a policy says of it, as an override would; null if it says nothing. */
  @Nullable Object valueIn(Policy policy) {
    Stream<?> values =
        switch (kind) {
          case MAINTENANCE -> Stream.of(policy.maintenance() != null);
          case BREAKER, SPARED -> Stream.empty();
          case ENABLED ->
              policy.routes().stream().filter(r -> r.name().equals(name)).map(Route::enabled);
          case MODE ->
              policy.routes().stream()
                  .flatMap(route -> route.limits().stream())
                  .filter(limit -> limit.fullName().equals(name))
                  .map(limit -> limit.shadow() ? "shadow" : "enforce");
        };
    return values.findFirst().orElse(null);
  }

  /** On the admin port, encoded for a URL. */
  public String path() {
    String encoded = URLEncoder.encode(name, UTF_8).replace("+", "%20").replace("%2F", "/");
    return kind.path.replace("*", encoded);
  }
}
