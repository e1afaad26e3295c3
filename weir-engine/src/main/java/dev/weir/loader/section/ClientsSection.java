package dev.weir.loader.section;

import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.loader.value.RequestAttributeTypes;
import dev.weir.loader.value.SecretTypes;
import dev.weir.policy.ClientSettings;
import dev.weir.policy.JwtSettings;
import dev.weir.policy.Limit;
import dev.weir.policy.RateOverride;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.RequestAttribute.AttributeKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How clients are named, and the clients that the policy knows. */
final class ClientsSection {
  static final SettingKey<List<ValueWithPosition<String>>> API_KEYS =
      SettingKey.of(
              "api_keys",
              SecretTypes.API_KEY.located().zeroOrMore(),
              "The keys that name this client. `printf %s \"$KEY\" | sha256sum` gives the hash of one, which keeps it out of the file.")
          .orEmpty()
          .mistakenFor("key", "keys");
  static final SettingKey<ValueWithPosition<String>> CLIENT_PLAN =
      SettingKey.of(
          "plan", NameTypes.ANY.located(), "Its plan, which picks from each limit's `plans`.");
  private static final SettingKey<Double> WEIGHT =
      SettingKey.of(
              "weight",
              NumberTypes.positive(1_000_000),
              "Multiplies its rate under limits `per: client`.")
          .orElse("1");
  private static final SettingKey<Integer> PRIORITY =
      SettingKey.of(
              "priority",
              ConcurrencySection.PRIORITY,
              "Added to the route's. When an upstream is overloaded, the lowest is shed first.")
          .orElse("0");
  private static final SettingKey<Map<String, SectionValues>> RATES =
      SettingKey.of(
              "rates",
              RateOverrideSection.TYPE.byName(NameTypes.ANY),
              "Its own allowances, by the full name of a limit `per: client`. They override its plan's.")
          .orEmpty()
          .mistakenFor("limits");
  private static final SectionSettingType CLIENT =
      new SectionSettingType(
          "client",
          "a known client",
          "One client.",
          List.of(API_KEYS, CLIENT_PLAN, WEIGHT, PRIORITY, RATES));

  static final SettingKey<List<ValueWithPosition<RequestAttribute>>> FROM =
      SettingKey.of(
              "from",
              RequestAttributeTypes.of(
                      AttributeKind.API_KEY,
                      AttributeKind.API_KEY_QUERY,
                      AttributeKind.CLAIM,
                      AttributeKind.HEADER,
                      AttributeKind.QUERY,
                      AttributeKind.COOKIE)
                  .located()
                  .zeroOrMore(),
              "The first of these that a request has names its client. `api_key:` takes a header and `api_key_query:` a query parameter, and they name a client only if the key is known. `claim:` reads a verified token. The others are trusted as they are, so use them behind something that authenticates.")
          .orEmpty();
  static final SettingKey<RequestAttribute> PLAN =
      SettingKey.of(
          "plan",
          RequestAttributeTypes.of(AttributeKind.CLAIM, AttributeKind.HEADER),
          "Where the plan is read for a client that `known` or `sql` gives none.");
  static final SettingKey<Map<String, SectionValues>> KNOWN =
      SettingKey.of(
              "known",
              CLIENT.byName(NameTypes.ANY),
              "Clients with keys, plans or rates of their own.")
          .orEmpty();

  static final SectionSettingType SECTION =
      new SectionSettingType(
          "clients",
          "'clients'",
          "How clients are identified. A route's `auth` can require that they are.",
          List.of(FROM, PLAN, KNOWN, SqlSection.SQL));

  private ClientsSection() {}

  /** {@code whole} is whether no route or group, and so none of their limits, was lost. */
  static ClientSettings clients(
      SectionValues values, @Nullable JwtSettings jwt, LimitIndex limits, boolean whole) {
    Map<String, ClientSettings.KnownClient> known = new LinkedHashMap<>();
    Map<String, String> owners = new HashMap<>();
    for (Map.Entry<String, SectionValues> entry : values.get(KNOWN).entrySet()) {
      String name = entry.getKey();
      SectionValues client = entry.getValue();
      ValueWithPosition<String> plan = client.find(CLIENT_PLAN);
      known.put(
          name,
          new ClientSettings.KnownClient(
              name,
              keys(name, client, owners),
              plan == null ? null : plan.value(),
              client.get(WEIGHT),
              client.get(PRIORITY),
              rates(client, limits, whole)));
    }
    List<RequestAttribute> from = new ArrayList<>();
    for (ValueWithPosition<RequestAttribute> source : values.get(FROM)) {
      from.add(source.value());
    }
    return new ClientSettings(
        List.copyOf(from),
        values.find(PLAN),
        Collections.unmodifiableMap(known),
        jwt,
        SqlSection.sql(values, limits, whole));
  }

  static boolean isPerClient(Limit limit) {
    return limit.per().contains(new RequestAttribute(AttributeKind.CLIENT, ""));
  }

  private static List<String> keys(String name, SectionValues client, Map<String, String> owners) {
    List<String> hashes = new ArrayList<>();
    for (ValueWithPosition<String> key : client.get(API_KEYS)) {
      String owner = owners.putIfAbsent(key.value(), name);
      if (owner == null) {
        hashes.add(key.value());
      } else if (!owner.equals(name)) {
        key.slot().error("the client '" + owner + "' has this key too; a key names one client");
      }
    }
    return List.copyOf(hashes);
  }

  private static Map<String, RateOverride> rates(
      SectionValues client, LimitIndex limits, boolean whole) {
    Map<String, RateOverride> rates = new LinkedHashMap<>();
    for (Map.Entry<String, SectionValues> entry : client.get(RATES).entrySet()) {
      String name = entry.getKey();
      SettingValue slot = entry.getValue().slot();
      LimitIndex.DeclaredLimit limit = limits.byName().get(name);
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
        return SpellingSuggester.ask(fullName);
      }
    }
    return SpellingSuggester.among(name, fullNames);
  }
}
