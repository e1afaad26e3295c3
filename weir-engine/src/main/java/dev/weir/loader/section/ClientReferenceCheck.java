package dev.weir.loader.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NameTypes;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Checks that what the limits ask about clients and plans, {@code clients} can supply. */
final class ClientReferenceCheck {
  static final String NEEDS_JWT =
      "a claim is read only from a verified token; add 'jwt' at the top level, with 'jwks', 'public_key' or 'secret'";
  static final String NEEDS_FROM =
      "no request has a client; say where to find it, as in 'clients: {from: header:X-User}'";

  private final SectionValues values;
  private final ClientSettings clients;
  private final boolean nameless;
  private final boolean hasTable;
  private final boolean byKeyAlone;
  private final Set<String> plansOfClients = new LinkedHashSet<>();
  private final Set<String> plansOfLimits = new LinkedHashSet<>();
  private double heaviest = 1;

  private ClientReferenceCheck(
      SectionValues values, ClientSettings clients, boolean namedElsewhere) {
    this.values = values;
    this.clients = clients;
    this.nameless =
        !namedElsewhere
            && clients.from().isEmpty()
            && values.isSure(ClientsSection.FROM)
            && !values.hasStrayKey();
    this.hasTable = values.has(SqlSection.SQL);
    this.byKeyAlone =
        !namedElsewhere
            && !hasTable
            && !clients.from().isEmpty()
            && keySources() == clients.from().size();
    for (ClientSettings.KnownClient client : clients.known().values()) {
      heaviest = Math.max(heaviest, client.weight());
      if (client.plan() != null) {
        plansOfClients.add(client.plan());
      }
    }
  }

  /**
   * With {@code namedElsewhere}, a plugin or a password file may name clients that the policy
   * cannot.
   */
  static void check(
      SectionValues values,
      ClientSettings clients,
      LimitIndex limits,
      SectionValues neverFlagged,
      boolean namedElsewhere) {
    ClientReferenceCheck checks = new ClientReferenceCheck(values, clients, namedElsewhere);
    for (LimitIndex.DeclaredLimit declared : limits.byName().values()) {
      if (!limits.inCode.contains(declared.limit().fullName())) {
        checks.checkClients(declared.values());
      }
      checks.checkPlans(declared.values());
      for (ValueWithPosition<RequestAttribute> part : declared.values().get(LimitSection.PER)) {
        if (!namedElsewhere && part.value().kind() == RequestAttribute.AttributeKind.ATTRIBUTE) {
          part.slot().warn("only a filter can set an attribute, and the policy turns none on");
        }
      }
      checks.checkCost(declared.limit(), declared.values());
    }
    checks.checkNames(neverFlagged);
    checks.checkKnown(!limits.inCode.isEmpty());
  }

  /** For a policy without {@code jwt}. */
  static void refuseClaims(SectionValues clients, LimitIndex limits) {
    List<ValueWithPosition<RequestAttribute>> sources =
        new ArrayList<>(clients.get(ClientsSection.FROM));
    RequestAttribute plan = clients.find(ClientsSection.PLAN);
    if (plan != null) {
      sources.add(new ValueWithPosition<>(plan, clients.slot(ClientsSection.PLAN)));
    }
    limits.byName().values().forEach(limit -> sources.addAll(limit.values().get(LimitSection.PER)));
    for (ValueWithPosition<RequestAttribute> source : sources) {
      if (source.value().kind() == RequestAttribute.AttributeKind.CLAIM) {
        source.slot().error(NEEDS_JWT);
      }
    }
  }

  private int keySources() {
    int count = 0;
    for (RequestAttribute source : clients.from()) {
      count += source.isApiKey() ? 1 : 0;
    }
    return count;
  }

  private void checkClients(SectionValues limit) {
    for (ValueWithPosition<RequestAttribute> part : limit.get(LimitSection.PER)) {
      if (nameless
          && part.value().kind() == RequestAttribute.AttributeKind.CLIENT
          && clients.known().isEmpty()) {
        part.slot().error(NEEDS_FROM);
      }
    }
    for (SettingKey<SectionValues> filter : List.of(LimitSection.WHEN, LimitSection.UNLESS)) {
      checkNames(limit.get(filter, SectionValues.none(limit.slot())));
    }
  }

  private void checkNames(SectionValues conditions) {
    for (ValueWithPosition<String> name : conditions.get(ConditionsSection.CLIENTS, List.of())) {
      if (nameless && clients.known().isEmpty()) {
        conditions.slot(ConditionsSection.CLIENTS).error(NEEDS_FROM);
      } else if (byKeyAlone
          && values.isSure(ClientsSection.KNOWN)
          && !clients.known().containsKey(name.value())) {
        name.slot().error(NameTypes.unknown("known client", name, clients.known().keySet()));
      }
    }
  }

  private void checkPlans(SectionValues limit) {
    Set<String> plans = limit.get(LimitSection.PLANS).keySet();
    plansOfLimits.addAll(plans);
    if (!plans.isEmpty()
        && !hasTable
        && clients.plan() == null
        && Collections.disjoint(plans, plansOfClients)
        && plansAreSure()) {
      limit
          .slot(LimitSection.PLANS)
          .warn(
              "no client is on any of these; give a known one a 'plan', or set 'plan' in 'clients'");
    }
  }

  private boolean plansAreSure() {
    return values.isSure(ClientsSection.PLAN)
        && values.get(ClientsSection.KNOWN).values().stream()
            .allMatch(client -> client.isSure(ClientsSection.CLIENT_PLAN));
  }

  private void checkCost(Limit limit, SectionValues written) {
    if (limit.rate().count() == 0 || limit.cost() <= most(limit, limit.rate())) {
      return;
    }
    List<RateOverride> others = new ArrayList<>(limit.plans().values());
    for (ClientSettings.KnownClient client : clients.known().values()) {
      others.add(client.rates().getOrDefault(limit.fullName(), new RateOverride(limit.rate())));
    }
    double weight = ClientsSection.isPerClient(limit) ? heaviest : 1;
    boolean fitsSome = hasTable;
    for (RateOverride other : others) {
      fitsSome |= other.rate() == null || limit.cost() <= most(limit, other.rate()) * weight;
    }
    SettingValue slot = written.slot(LimitSection.COST);
    String cause = slot.quoted() + " is more than the limit ever holds, so ";
    if (fitsSome) {
      slot.warn(cause + "only a client with a larger allowance can pass");
    } else {
      slot.warn(cause + "no request could pass; lower it, or raise the limit");
    }
  }

  private static long most(Limit limit, Rate rate) {
    return limit.algorithm() == Algorithm.LEAKY_BUCKET ? Rate.MAX_COUNT : rate.burst();
  }

  private void checkKnown(boolean namedInCode) {
    boolean anyKeys = false;
    for (SectionValues client : values.get(ClientsSection.KNOWN).values()) {
      anyKeys |= client.has(ClientsSection.API_KEYS);
      if (client.has(ClientsSection.API_KEYS) && !clients.from().isEmpty() && keySources() == 0) {
        values
            .slot(ClientsSection.FROM)
            .error("nothing reads the 'api_keys'; add a source such as api_key:X-Api-Key");
      }
      ValueWithPosition<String> plan = client.find(ClientsSection.CLIENT_PLAN);
      if (plan != null && !plansOfLimits.contains(plan.value()) && !plan.slot().isExpanded()) {
        String meant = SpellingSuggester.closest(plan.value(), plansOfLimits);
        if (meant != null) {
          plan.slot()
              .warn("no limit has the plan " + plan.slot().quoted() + SpellingSuggester.ask(meant));
        }
      }
    }
    if (!namedInCode && nameless && !clients.known().isEmpty()) {
      values
          .slot(ClientsSection.KNOWN)
          .keyError("'known' needs 'from' beside it, such as 'from: api_key:X-Api-Key'");
    }
    if (nameless && hasTable) {
      values
          .slot(SqlSection.SQL)
          .keyError("'sql' needs 'from' beside it, such as 'from: api_key:X-Api-Key'");
    }
    if (!anyKeys && !hasTable && keySources() > 0) {
      values
          .slot(ClientsSection.FROM)
          .warn("no known client has 'api_keys', so 'api_key:' names nobody");
    }
  }
}
