package dev.weir.loader.section;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.HttpTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.plugin.UpstreamRef;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.AccessPolicy.AccessRule;
import dev.weir.policy.AccessPolicy.Authentication;
import dev.weir.policy.AccessPolicy.ForwardAuth;
import dev.weir.request.IpNetwork;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The {@code auth}, {@code allow} and {@code deny} of the top level, a group or a route. */
final class AccessSection {
  /** One entry of an {@code auth}: a word, or the keys of {@code basic} or {@code forward}. */
  record AuthMethod(String word, @Nullable SectionValues keys) {}

  private static final List<String> WORDS = List.of("api_key", "jwt", "none");
  private static final SettingKey<Path> BASIC =
      SettingKey.of(
              "basic",
              TlsSection.FILE,
              "An htpasswd file with bcrypt, apr1 or SHA hashes. It is followed as it changes.")
          .mistakenFor("htpasswd", "file");
  private static final SettingKey<ValueWithPosition<String>> FORWARD =
      SettingKey.of(
              "forward",
              TrafficSplitSection.ONE,
              "The URL of a service to ask about each request. A 2xx lets it in.")
          .mistakenFor("url", "address");
  private static final SettingKey<List<String>> COPY_HEADERS =
      SettingKey.of(
              "copy_headers",
              HttpTypes.REQUEST_HEADER.zeroOrMore(),
              "Headers of that service's response that replace the request's own.")
          .orEmpty();

  static final SettingKey<List<ValueWithPosition<AuthMethod>>> AUTH =
      SettingKey.of(
              "auth",
              ScalarSettingType.of(
                      "'api_key', 'jwt' or 'none'",
                      "",
                      JsonSchemaBuilder.orReference(JsonSchemaBuilder.of("enum", WORDS)),
                      AccessSection::method)
                  .or(
                      new SectionSettingType(
                              "auth",
                              "'auth'",
                              "Authentication by password, or by another service.",
                              List.of(BASIC, FORWARD, COPY_HEADERS))
                          .then(keys -> new AuthMethod("", keys)))
                  .located()
                  .oneOrMore(),
              "The credentials that a request must have, of which any one will do. The nearest `auth` applies, and `none` turns it off.")
          .mistakenFor("authentication", "auth_basic", "auth_request");

  private static final SettingKey<List<IpNetwork>> IPS =
      SettingKey.of("ips", EndpointTypes.NETWORK.oneOrMore(), "Addresses and networks.")
          .mistakenFor("ip", "cidrs");
  private static final SettingKey<Path> IPS_FILE =
      SettingKey.of(
          "ips_file",
          TlsSection.FILE,
          "A file with an address or a network on each line. It is followed as it changes.");
  static final SettingKey<List<ValueWithPosition<String>>> CLIENTS =
      SettingKey.of("clients", NameTypes.ANY.located().oneOrMore(), "Names of clients.")
          .mistakenFor("users", "consumers");
  static final SettingKey<List<ValueWithPosition<String>>> PLANS =
      SettingKey.of("plans", NameTypes.ANY.located().oneOrMore(), "Names of plans.")
          .mistakenFor("groups");
  static final SettingKey<Map<String, List<String>>> CLAIMS =
      SettingKey.of(
          "claims",
          ScalarSettingType.TEXT.oneOrMore().byName(ScalarSettingType.TEXT),
          "For each claim of a verified token, a value or a choice of several. A list or a `scope` must contain one.");
  private static final List<SettingKey<?>> RULE_KEYS =
      List.of(IPS, IPS_FILE, CLIENTS, PLANS, CLAIMS);
  private static final SectionSettingType RULE =
      new SectionSettingType(
          "access rule",
          "'allow' or 'deny'",
          "Who is allowed or denied. Paths start at the policy file's folder.",
          RULE_KEYS);

  static final SettingKey<SectionValues> ALLOW =
      SettingKey.of(
              "allow",
              RULE,
              "A request gets 403 unless all of these keys hold. Every level's applies.")
          .mistakenFor("allowlist", "whitelist");
  static final SettingKey<SectionValues> DENY =
      SettingKey.of(
              "deny", RULE, "A request gets 403 if any of these keys holds. Every level's applies.")
          .mistakenFor("blocklist", "blacklist", "denylist");

  static final List<SettingKey<?>> KEYS = List.of(AUTH, ALLOW, DENY);
  static final AccessPolicy OPEN = new AccessPolicy(null, List.of(), List.of(), false);

  private AccessSection() {}

  private static AuthMethod method(String text) {
    String word = text.toLowerCase(Locale.ROOT);
    if (!WORDS.contains(word)) {
      throw new IllegalArgumentException(
          "unknown value '"
              + text
              + "'; expected 'api_key', 'jwt', 'none', { basic: FILE } or { forward: URL }");
    }
    return new AuthMethod(word, null);
  }

  /**
   * One level's rules, added to those above it.
   *
   * @param prefix what the full names of its keys start with
   */
  static AccessPolicy access(
      AccessPolicy above, String prefix, SectionValues level, UpstreamResolver upstreams) {
    return new AccessPolicy(
        level.has(AUTH) ? authentication(prefix, level, upstreams) : above.auth(),
        plus(above.allow(), prefix, level, ALLOW),
        plus(above.deny(), prefix, level, DENY),
        level.has(CorsSection.CORS) ? CorsSection.isUpstream(level) : above.forwardsPreflights());
  }

  private static @Nullable Authentication authentication(
      String prefix, SectionValues level, UpstreamResolver upstreams) {
    List<ValueWithPosition<AuthMethod>> methods = level.get(AUTH, List.of());
    Set<String> words = new HashSet<>();
    Path passwords = null;
    ForwardAuth forward = null;
    for (ValueWithPosition<AuthMethod> method : methods) {
      SectionValues keys = method.value().keys;
      words.add(method.value().word);
      if (keys == null) {
        continue;
      }
      if (keys.lacks(BASIC) && keys.lacks(FORWARD)) {
        keys.slot().error("needs 'basic' or 'forward'");
      } else if (keys.has(COPY_HEADERS) && keys.lacks(FORWARD)) {
        keys.slot(COPY_HEADERS).keyError("'copy_headers' goes only with 'forward'");
      } else if ((keys.has(BASIC) && passwords != null) || (keys.has(FORWARD) && forward != null)) {
        keys.slot().error("an 'auth' takes one 'basic' and one 'forward' at most");
      }
      passwords = keys.has(BASIC) ? keys.find(BASIC) : passwords;
      ValueWithPosition<String> url = keys.find(FORWARD);
      UpstreamRef service = url == null ? null : upstreams.resolveWithPath(url);
      forward = service == null ? forward : new ForwardAuth(service, keys.get(COPY_HEADERS));
    }
    if (words.contains("none")) {
      if (methods.size() > 1) {
        level.slot(AUTH).error("'none' lets everyone in; remove it, or the others");
      }
      return null;
    }
    return new Authentication(
        prefix + AUTH.name(), words.contains("api_key"), words.contains("jwt"), passwords, forward);
  }

  private static List<AccessRule> plus(
      List<AccessRule> above, String prefix, SectionValues level, SettingKey<SectionValues> key) {
    SectionValues rule = level.find(key);
    if (rule == null) {
      return above;
    }
    if (RULE_KEYS.stream().allMatch(rule::lacks)
        || (rule.has(CLAIMS) && rule.isSure(CLAIMS) && rule.get(CLAIMS).isEmpty())) {
      rule.slot().error("names nobody; give it ips, ips_file, clients, plans or claims");
    }
    if (key.equals(ALLOW) && rule.has(IPS) && rule.has(IPS_FILE)) {
      rule.slot(IPS_FILE)
          .keyWarn(
              "an address must be in both 'ips' and 'ips_file'; to allow either, put them all in the file");
    }
    AccessRule own =
        new AccessRule(
            prefix + key.name(),
            rule.get(IPS, List.of()),
            rule.find(IPS_FILE),
            names(rule, CLIENTS),
            names(rule, PLANS),
            rule.get(CLAIMS, Map.of()));
    return Stream.concat(above.stream(), Stream.of(own)).toList();
  }

  private static Set<String> names(
      SectionValues rule, SettingKey<List<ValueWithPosition<String>>> key) {
    return rule.get(key, List.of()).stream()
        .map(ValueWithPosition::value)
        .collect(Collectors.toUnmodifiableSet());
  }
}
