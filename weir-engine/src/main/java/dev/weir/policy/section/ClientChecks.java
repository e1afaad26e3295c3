package dev.weir.policy.section;

import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.policy.Allowance;
import dev.weir.policy.Clients;
import dev.weir.policy.Limit;
import dev.weir.policy.Source;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Suggest;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Names;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Checks that what the limits ask about clients and plans, {@code clients} can answer. */
final class ClientChecks {
  private static final String NEEDS_FROM =
      "no request has a client; say where to find it, as in 'clients: {from: header:X-User}'";

  private final Values values;
  private final Clients clients;
  private final boolean nameless;
  private final boolean hasTable;
  private final boolean byKeyAlone;
  private final Set<String> plansOfClients = new LinkedHashSet<>();
  private final Set<String> plansOfLimits = new LinkedHashSet<>();
  private double heaviest = 1;

  private ClientChecks(Values values, Clients clients) {
    this.values = values;
    this.clients = clients;
    this.nameless =
        clients.from().isEmpty() && values.isSure(ClientsSection.FROM) && !values.hasStrayKey();
    this.hasTable = values.has(SqlSection.SQL);
    this.byKeyAlone =
        !hasTable && !clients.from().isEmpty() && keySources() == clients.from().size();
    for (Clients.Client client : clients.known().values()) {
      heaviest = Math.max(heaviest, client.weight());
      if (client.plan() != null) {
        plansOfClients.add(client.plan());
      }
    }
  }

  static void check(Values values, Clients clients, Limits limits, Values neverFlagged) {
    ClientChecks checks = new ClientChecks(values, clients);
    for (Limits.Declared declared : limits.byName().values()) {
      if (!limits.inCode.contains(declared.limit().fullName())) {
        checks.checkClients(declared.values());
      }
      checks.checkPlans(declared.values());
      checks.checkCost(declared.limit(), declared.values());
    }
    checks.checkNames(neverFlagged);
    checks.checkKnown(!limits.inCode.isEmpty());
  }

  /** For a policy without {@code jwt}. */
  static void refuseClaims(Values clients, Limits limits) {
    List<Located<Source>> sources = new ArrayList<>(clients.get(ClientsSection.FROM));
    Source plan = clients.find(ClientsSection.PLAN);
    if (plan != null) {
      sources.add(new Located<>(plan, clients.slot(ClientsSection.PLAN)));
    }
    limits.byName().values().forEach(limit -> sources.addAll(limit.values().get(LimitSection.PER)));
    for (Located<Source> source : sources) {
      if (source.value().kind() == Source.Kind.CLAIM) {
        source
            .slot()
            .error(
                "a claim is read only from a verified token; add 'jwt' at the top level, with 'jwks', 'public_key' or 'secret'");
      }
    }
  }

  private int keySources() {
    int count = 0;
    for (Source source : clients.from()) {
      count += source.kind() == Source.Kind.API_KEY ? 1 : 0;
    }
    return count;
  }

  private void checkClients(Values limit) {
    for (Located<Source> part : limit.get(LimitSection.PER)) {
      if (nameless && part.value().kind() == Source.Kind.CLIENT && clients.known().isEmpty()) {
        part.slot().error(NEEDS_FROM);
      }
    }
    for (Field<Values> filter : List.of(LimitSection.WHEN, LimitSection.UNLESS)) {
      checkNames(limit.get(filter, Values.none(limit.slot())));
    }
  }

  private void checkNames(Values conditions) {
    for (Located<String> name : conditions.get(ConditionsSection.CLIENTS, List.of())) {
      if (nameless && clients.known().isEmpty()) {
        conditions.slot(ConditionsSection.CLIENTS).error(NEEDS_FROM);
      } else if (byKeyAlone
          && values.isSure(ClientsSection.KNOWN)
          && !clients.known().containsKey(name.value())) {
        name.slot().error(Names.unknown("known client", name, clients.known().keySet()));
      }
    }
  }

  private void checkPlans(Values limit) {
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

  private void checkCost(Limit limit, Values written) {
    if (limit.rate().count() == 0 || limit.cost() <= most(limit, limit.rate())) {
      return;
    }
    List<Allowance> others = new ArrayList<>(limit.plans().values());
    for (Clients.Client client : clients.known().values()) {
      others.add(client.rates().getOrDefault(limit.fullName(), new Allowance(limit.rate())));
    }
    double weight = ClientsSection.isPerClient(limit) ? heaviest : 1;
    boolean fitsSome = hasTable;
    for (Allowance other : others) {
      fitsSome |= other.rate() == null || limit.cost() <= most(limit, other.rate()) * weight;
    }
    Slot slot = written.slot(LimitSection.COST);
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
    for (Values client : values.get(ClientsSection.KNOWN).values()) {
      anyKeys |= client.has(ClientsSection.API_KEYS);
      if (client.has(ClientsSection.API_KEYS) && !clients.from().isEmpty() && keySources() == 0) {
        values
            .slot(ClientsSection.FROM)
            .error("nothing reads the 'api_keys'; add a source such as api_key:X-Api-Key");
      }
      Located<String> plan = client.find(ClientsSection.CLIENT_PLAN);
      if (plan != null && !plansOfLimits.contains(plan.value()) && !plan.slot().isExpanded()) {
        String meant = Suggest.closest(plan.value(), plansOfLimits);
        if (meant != null && !plansOfClients.contains(meant)) {
          plan.slot().warn("no limit has the plan " + plan.slot().quoted() + Suggest.ask(meant));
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
