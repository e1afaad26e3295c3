package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.NumberTypes;
import dev.weir.policy.TrustedProxies;
import dev.weir.request.IpNetwork;
import java.util.List;

/** The {@code trusted_proxies} key. */
final class TrustedProxiesSection {
  private static final SettingType<List<IpNetwork>> NETWORKS =
      EndpointTypes.NETWORK.located().then(TrustedProxiesSection::trusted).zeroOrMore();
  private static final SettingKey<List<IpNetwork>> IPS =
      SettingKey.of("ips", NETWORKS, "The proxies' addresses.");
  private static final SettingKey<Integer> HOPS =
      SettingKey.of(
          "hops",
          NumberTypes.smallCount(1, 100),
          "How many proxies are in front of Weir, instead of `ips`. It is safe only if clients cannot reach Weir directly.");
  private static final SettingKey<String> HEADER =
      SettingKey.of(
              "header",
              ScalarSettingType.of(
                  "a header's name",
                  "CF-Connecting-IP",
                  JsonSchemaBuilder.anyScalar(),
                  TrustedProxiesSection::headerName),
              "The one header that gives the client's address, such as `Forwarded`, `CF-Connecting-IP` or `X-Real-IP`. The proxies must set it or append to it.")
          .orElse(TrustedProxies.USUAL_HEADER)
          .mistakenFor("real_ip_header");

  static final SettingKey<TrustedProxies> TRUSTED_PROXIES =
      SettingKey.of(
              "trusted_proxies",
              NETWORKS
                  .then(networks -> new TrustedProxies(networks, 0))
                  .or(
                      new SectionSettingType(
                              "trusted proxies",
                              "'trusted_proxies'",
                              "The proxies in front of Weir, and where they give the client's address.",
                              List.of(IPS, HOPS, HEADER))
                          .then(TrustedProxiesSection::proxies)),
              "The proxies whose `X-Forwarded-For` and `X-Forwarded-Proto` are trusted. Without them, `ip` is the peer's address.")
          .orEmpty();

  private TrustedProxiesSection() {}

  private static String headerName(String text) {
    if (!text.matches("[\\w-]+")) {
      throw new IllegalArgumentException("expected a header's name, such as CF-Connecting-IP");
    }
    return text;
  }

  private static TrustedProxies proxies(SectionValues values) {
    values.refuseBoth(IPS, HOPS, "use one of them");
    if (values.lacks(IPS) && values.lacks(HOPS)) {
      values.slot().error("needs 'ips' or 'hops'");
    }
    return new TrustedProxies(values.get(IPS, List.of()), values.get(HOPS, 0), values.get(HEADER));
  }

  private static IpNetwork trusted(ValueWithPosition<IpNetwork> network) {
    if (network.value().toString().endsWith("/0")) {
      network
          .slot()
          .warn(
              "this trusts everyone, so a client can choose the address it is counted by; list the proxies, or use 'hops'");
    }
    return network.value();
  }
}
