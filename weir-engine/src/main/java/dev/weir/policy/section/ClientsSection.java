package dev.weir.policy.section;

import dev.weir.policy.Allowance;
import dev.weir.policy.Clients;
import dev.weir.policy.Jwt;
import dev.weir.policy.Limit;
import dev.weir.policy.Source;
import dev.weir.policy.Source.Kind;
import dev.weir.policy.form.Field;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.Section;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Suggest;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Names;
import dev.weir.policy.value.Numbers;
import dev.weir.policy.value.Secrets;
import dev.weir.policy.value.Sources;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How callers are named, and the clients that the policy knows. */
final class ClientsSection {
  static final Field<List<Located<String>>> API_KEYS =
      Field.of(
              "api_keys",
              Secrets.API_KEY.located().zeroOrMore(),
              "The keys that name this client. `printf %s \"$KEY\" | sha256sum` gives the hash of one, which keeps it out of the file.")
          .orEmpty()
          .mistakenFor("key", "keys");
  static final Field<Located<String>> CLIENT_PLAN =
      Field.of("plan", Names.ANY.located(), "Its plan, which picks from each limit's `plans`.");
  private static final Field<Double> WEIGHT =
      Field.of(
              "weight",
              Numbers.positive(1_000_000),
              "Multiplies its rate under limits `per: client`.")
          .orElse("1");
  private static final Field<Integer> PRIORITY =
      Field.of(
              "priority",
              ConcurrencySection.PRIORITY,
              "Added to the route's. When an upstream is overloaded, the lowest is shed first.")
          .orElse("0");
  private static final Field<Map<String, Values>> RATES =
      Field.of(
              "rates",
              AllowanceSection.TYPE.byName(Names.ANY),
              "Its own allowances, by the full name of a limit `per: client`. They go before its plan's.")
          .orEmpty()
          .mistakenFor("limits");
  private static final Section CLIENT =
      new Section(
          "client",
          "a known client",
          "One client.",
          List.of(API_KEYS, CLIENT_PLAN, WEIGHT, PRIORITY, RATES));

  static final Field<List<Located<Source>>> FROM =
      Field.of(
              "from",
              Sources.of(Kind.API_KEY, Kind.CLAIM, Kind.HEADER, Kind.QUERY, Kind.COOKIE)
                  .located()
                  .zeroOrMore(),
              "The first of these that a request has names its client. `api_key:` takes a header, and names a client only if the key is known. `claim:` reads a verified token. The others are believed as they are, so use them behind something that authenticates.")
          .orEmpty();
  static final Field<Source> PLAN =
      Field.of(
          "plan",
          Sources.of(Kind.CLAIM, Kind.HEADER),
          "Where the plan is read for a client that `known` or `sql` gives none.");
  static final Field<Map<String, Values>> KNOWN =
      Field.of("known", CLIENT.byName(Names.ANY), "Clients with keys, plans or rates of their own.")
          .orEmpty();

  static final Section SECTION =
      new Section(
          "clients",
          "'clients'",
          "How callers are named. Weir limits them and does not authenticate them.",
          List.of(FROM, PLAN, KNOWN, SqlSection.SQL));

  private ClientsSection() {}

  /** {@code whole} is whether no route or group, and so none of their limits, was lost. */
  static Clients clients(Values values, @Nullable Jwt jwt, Limits limits, boolean whole) {
    Map<String, Clients.Client> known = new LinkedHashMap<>();
    Map<String, String> owners = new HashMap<>();
    for (Map.Entry<String, Values> entry : values.get(KNOWN).entrySet()) {
      String name = entry.getKey();
      Values client = entry.getValue();
      Located<String> plan = client.find(CLIENT_PLAN);
      known.put(
          name,
          new Clients.Client(
              name,
              keys(name, client, owners),
              plan == null ? null : plan.value(),
              client.get(WEIGHT),
              client.get(PRIORITY),
              rates(client, limits, whole)));
    }
    List<Source> from = new ArrayList<>();
    for (Located<Source> source : values.get(FROM)) {
      from.add(source.value());
    }
    return new Clients(
        List.copyOf(from),
        values.find(PLAN),
        Collections.unmodifiableMap(known),
        jwt,
        SqlSection.sql(values, limits, whole));
  }

  static boolean isPerClient(Limit limit) {
    return limit.per().contains(new Source(Kind.CLIENT, ""));
  }

  private static List<String> keys(String name, Values client, Map<String, String> owners) {
    List<String> hashes = new ArrayList<>();
    for (Located<String> key : client.get(API_KEYS)) {
      String owner = owners.putIfAbsent(key.value(), name);
      if (owner == null) {
        hashes.add(key.value());
      } else if (!owner.equals(name)) {
        key.slot().error("the client '" + owner + "' has this key too; a key names one client");
      }
    }
    return List.copyOf(hashes);
  }

  private static Map<String, Allowance> rates(Values client, Limits limits, boolean whole) {
    Map<String, Allowance> rates = new LinkedHashMap<>();
    for (Map.Entry<String, Values> entry : client.get(RATES).entrySet()) {
      String name = entry.getKey();
      Slot slot = entry.getValue().slot();
      Limits.Declared limit = limits.byName().get(name);
      if (limit == null) {
        if (whole && limits.isWhole()) {
          slot.keyError(
              "there is no limit '" + name + "'" + advice(name, limits.byName().keySet()));
        }
      } else if (!isPerClient(limit.limit()) && limit.values().isSure(LimitSection.PER)) {
        slot.keyError("the limit '" + name + "' is not counted by client; give it 'per: client'");
      } else {
        rates.put(name, LimitSection.allowance(limit.values(), entry.getValue()));
      }
    }
    return Collections.unmodifiableMap(rates);
  }

  private static String advice(String name, Set<String> fullNames) {
    for (String fullName : fullNames) {
      if (fullName.endsWith("/" + name)) {
        return Suggest.ask(fullName);
      }
    }
    return Suggest.among(name, fullNames);
  }
}
