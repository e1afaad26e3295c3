package dev.weir.loader.section;

import static java.util.Objects.requireNonNull;

import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NameTypes;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.Route;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks that {@code clients} and {@code jwt} can supply what the access rules ask for. */
final class AccessReferenceCheck {
  private final SectionValues top;
  private final ClientSettings clients;
  private final Set<String> copiedHeaders;
  private final boolean anyPasswords;

  private AccessReferenceCheck(SectionValues top, Policy policy) {
    this.top = top;
    this.clients = policy.clients();
    List<AccessPolicy> all = policy.accessPolicies();
    this.anyPasswords = all.stream().anyMatch(AccessPolicy::namesUsers);
    this.copiedHeaders =
        all.stream()
            .flatMap(access -> Stream.ofNullable(access.forward()))
            .flatMap(forward -> forward.copyHeaders().stream())
            .map(name -> "header:" + name.toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
  }

  static void check(
      SectionValues top,
      Map<String, SectionValues> groups,
      Map<String, SectionValues> routes,
      Policy policy) {
    AccessReferenceCheck check = new AccessReferenceCheck(top, policy);
    check.checkLevel(top);
    groups.values().forEach(check::checkLevel);
    routes.values().forEach(check::checkLevel);
    policy
        .routes()
        .forEach(route -> check.checkRoute(route, requireNonNull(routes.get(route.name()))));
  }

  private void checkLevel(SectionValues level) {
    for (ValueWithPosition<AccessSection.AuthMethod> method :
        level.get(AccessSection.AUTH, List.of())) {
      if (method.value().word().equals("jwt") && top.lacks(JwtSection.JWT)) {
        method.slot().error(ClientReferenceCheck.NEEDS_JWT);
      }
      if (method.value().word().equals("api_key") && !readsKeys()) {
        method
            .slot()
            .error("nothing says where the key is; add 'clients: { from: api_key:X-Api-Key }'");
      }
    }
    Stream.of(AccessSection.ALLOW, AccessSection.DENY)
        .flatMap(key -> Stream.ofNullable(level.find(key)))
        .forEach(this::checkRule);
  }

  private void checkRule(SectionValues rule) {
    if (rule.has(AccessSection.CLAIMS) && top.lacks(JwtSection.JWT)) {
      rule.slot(AccessSection.CLAIMS).keyError(ClientReferenceCheck.NEEDS_JWT);
    }
    if (clients.from().isEmpty() && !anyPasswords && rule.has(AccessSection.CLIENTS)) {
      rule.slot(AccessSection.CLIENTS).keyError(ClientReferenceCheck.NEEDS_FROM);
    }
    if (clients.sql() != null) {
      return;
    }
    if (!anyPasswords
        && readsKeys()
        && clients.from().stream().allMatch(RequestAttribute::isApiKey)) {
      warnOfUnknown(rule, AccessSection.CLIENTS, "known client", clients.known().keySet());
    }
    if (clients.plan() == null) {
      Set<String> plans = new TreeSet<>();
      clients.known().values().stream()
          .flatMap(client -> Stream.ofNullable(client.plan()))
          .forEach(plans::add);
      warnOfUnknown(rule, AccessSection.PLANS, "client on the plan", plans);
    }
  }

  private static void warnOfUnknown(
      SectionValues rule,
      SettingKey<List<ValueWithPosition<String>>> key,
      String noun,
      Set<String> known) {
    for (ValueWithPosition<String> name : rule.get(key, List.of())) {
      if (!known.contains(name.value())) {
        name.slot().warn(NameTypes.unknown(noun, name, known));
      }
    }
  }

  private void checkRoute(Route route, SectionValues written) {
    AccessPolicy access = route.access();
    boolean provesNames = access.auth() != null && access.forward() == null;
    RequestAttribute forged =
        Stream.concat(
                !provesNames
                        && access
                            .rules()
                            .anyMatch(rule -> !rule.clients().isEmpty() || !rule.plans().isEmpty())
                    ? clients.from().stream()
                    : Stream.empty(),
                access.rules().anyMatch(rule -> !rule.plans().isEmpty())
                    ? Stream.ofNullable(clients.plan())
                    : Stream.empty())
            .filter(source -> source.isField() && !source.isApiKey())
            .filter(
                source -> access.forward() == null || !copiedHeaders.contains(source.fieldName()))
            .findFirst()
            .orElse(null);
    if (forged != null && top.lacks(TrustedProxiesSection.TRUSTED_PROXIES)) {
      written
          .slot()
          .keyWarn(
              "its access rules believe '%s', which any client can send; name clients by an API key or a claim"
                  .formatted(forged.label()));
    }
    if (route.redirect() != null
        && route.conditions().scheme() != null
        && access.auth() != null
        && !written.has(AccessSection.AUTH)) {
      written
          .slot()
          .keyWarn("a request must send its credentials before it is redirected; add 'auth: none'");
    }
    boolean addsCredentials =
        route.transform().setHeaders().entrySet().stream()
            .anyMatch(
                header ->
                    header.getKey().matches("(?i)authorization|.*api[-_]?key")
                        && !header.getValue().isEmpty());
    if (addsCredentials
        && (readsKeys() || clients.jwt() != null)
        && access.auth() == null
        && access.allow().isEmpty()
        && !written.has(AccessSection.AUTH)) {
      written
          .slot()
          .keyWarn(
              "anyone, even with a made-up key, is served with the credentials in 'set_headers'; add 'auth: %s' or an 'allow', or say 'auth: none'"
                  .formatted(readsKeys() ? "api_key" : "jwt"));
    }
  }

  private boolean readsKeys() {
    return clients.from().stream().anyMatch(RequestAttribute::isApiKey);
  }
}
