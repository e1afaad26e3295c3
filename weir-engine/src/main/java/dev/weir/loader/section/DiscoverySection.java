package dev.weir.loader.section;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.loader.schema.SectionSettingType;
import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingKey;
import dev.weir.loader.schema.SettingType;
import dev.weir.loader.value.DurationTypes;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.plugin.discovery.ServerSource;
import dev.weir.plugin.discovery.ServiceQuery;
import dev.weir.policy.DiscoverySettings;
import dev.weir.policy.Redactor;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The registry that an upstream's servers come from. No message repeats a URL. */
final class DiscoverySection {
  private static final Pattern WITH_LOGIN = Pattern.compile("([^/]*://)([^/:]*)(?::([^/]*))?@(.*)");
  private static final Pattern HTTP_URL = Pattern.compile("([^/]*://[^/]*)(/[\\w./~%-]*)?");

  /** Spring writes a registry's nodes as one value, with commas. */
  private static final Pattern NEXT_URL = Pattern.compile("\\s*,\\s*(?=https?://)");

  private static final SettingType<List<String>> HTTP_URLS =
      ScalarSettingType.of(
              "a URL",
              "http://10.0.0.7:8761",
              JsonSchemaBuilder.matching("https?://.+"),
              DiscoverySection::httpUrls)
          .oneOrMore()
          .then(lists -> lists.stream().flatMap(List::stream).toList());

  private static final SettingKey<List<String>> EUREKA =
      SettingKey.of(
          "eureka", HTTP_URLS, "The URL of each Eureka server. With no path, `/eureka` is added.");
  private static final SettingKey<List<String>> NACOS =
      SettingKey.of(
          "nacos", HTTP_URLS, "The URL of each Nacos server. With no path, `/nacos` is added.");
  private static final SettingKey<String> SOURCE =
      SettingKey.of(
          "source",
          ScalarSettingType.of(
              "a URL",
              "file:/etc/weir/servers",
              JsonSchemaBuilder.matching("[^:]+:.*"),
              DiscoverySection::pluginUrl),
          "A URL whose scheme [a plugin](../guides/plugins.md#discover-servers) claims.");
  private static final SettingKey<String> SERVICE =
      SettingKey.of("service", ScalarSettingType.TEXT, "The name that the servers register under.")
          .required()
          .mistakenFor("app", "name");
  private static final SettingKey<String> GROUP =
      SettingKey.of(
          "group", ScalarSettingType.TEXT, "The service's group in Nacos, if not `DEFAULT_GROUP`.");
  private static final SettingKey<String> NAMESPACE =
      SettingKey.of(
          "namespace",
          ScalarSettingType.TEXT,
          "The id of its namespace in Nacos, if not the public one.");
  private static final SettingKey<String> USER =
      SettingKey.of(
              "user",
              ScalarSettingType.TEXT,
              "The registry's user. A URL may hold `USER:PASSWORD@` instead.")
          .mistakenFor("username");
  private static final SettingKey<String> PASSWORD =
      SettingKey.of("password", ScalarSettingType.TEXT, "That user's password.");
  private static final SettingKey<Duration> EVERY =
      SettingKey.of("every", DurationTypes.POSITIVE, "The pause between reads.")
          .orElse("5s")
          .mistakenFor("interval", "refresh");
  private static final SettingKey<Duration> GRACE =
      SettingKey.of(
              "grace",
              DurationTypes.OR_ZERO,
              "How long servers stay after [a list that looks incomplete](http.md#service-discovery) has left them out.")
          .orElse("5min");

  static final SettingKey<SectionValues> DISCOVER =
      SettingKey.of(
              "discover",
              new SectionSettingType(
                      "discovery",
                      "'discover'",
                      "A registry of services. Give one of `eureka`, `nacos` and `source`.",
                      List.of(
                          EUREKA, NACOS, SOURCE, SERVICE, GROUP, NAMESPACE, USER, PASSWORD, EVERY,
                          GRACE))
                  .needingOneOf(List.of(EUREKA, NACOS, SOURCE)),
              "Reads its servers from a registry, in place of `servers`.")
          .mistakenFor("discovery", "registry");

  private DiscoverySection() {}

  static @Nullable DiscoverySettings discovery(SectionValues upstream) {
    SectionValues values = upstream.find(DISCOVER);
    if (values == null) {
      return null;
    }
    check(values);
    String plugin = values.find(SOURCE);
    List<String> urls =
        plugin != null ? List.of(plugin) : values.get(EUREKA, values.get(NACOS, List.of()));
    String source =
        plugin != null
            ? InstalledProviders.schemeOf(plugin)
            : values.has(EUREKA) ? "eureka" : "nacos";
    return new DiscoverySettings(
        source,
        urls.stream().map(url -> query(url, values)).toList(),
        values.get(EVERY),
        values.get(GRACE),
        values.slot(SERVICE).written(),
        Redactor.over(values.slot().references(), urls));
  }

  private static void check(SectionValues values) {
    String advice = "an upstream has one registry";
    values.refuseBoth(EUREKA, NACOS, advice);
    values.refuseBoth(values.has(EUREKA) ? EUREKA : NACOS, SOURCE, advice);

    values.refuseBoth(EUREKA, GROUP, "Eureka has no groups");
    values.refuseBoth(EUREKA, NAMESPACE, "Eureka has no namespaces");
    if (values.has(SERVICE) && values.get(SERVICE, "?").isBlank()) {
      values.slot(SERVICE).error("is empty");
    }
    List<String> urls = values.get(EUREKA, values.get(NACOS, List.of()));
    if (values.has(PASSWORD)
        && values.lacks(USER)
        && urls.stream().anyMatch(url -> !WITH_LOGIN.matcher(url).matches())) {
      values.slot(PASSWORD).keyError("'password' needs a 'user'");
    }
  }

  private static ServiceQuery query(String url, SectionValues values) {
    Matcher login = WITH_LOGIN.matcher(url);
    boolean hasLogin = login.matches();
    return new ServiceQuery(
        withoutLogin(url),
        values.get(SERVICE, ""),
        values.find(GROUP),
        values.find(NAMESPACE),
        values.has(USER) || !hasLogin ? values.find(USER) : decode(login.group(2)),
        values.has(PASSWORD) || !hasLogin ? values.find(PASSWORD) : decode(login.group(3)));
  }

  private static String withoutLogin(String url) {
    Matcher login = WITH_LOGIN.matcher(url);
    return login.matches() ? login.group(1) + login.group(4) : url;
  }

  /** A {@code %} that starts no escape stands for itself, as does a {@code +}. */
  private static @Nullable String decode(@Nullable String part) {
    return part == null
        ? null
        : URLDecoder.decode(
            part.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  private static List<String> httpUrls(String text) {
    List<String> urls = NEXT_URL.splitAsStream(text.strip()).toList();
    for (String url : urls) {
      Matcher parts = HTTP_URL.matcher(withoutLogin(url));
      if (!parts.matches() || !isServer(parts.group(1))) {
        throw new IllegalArgumentException(
            "expected a URL such as http://10.0.0.7:8761, with no query; give an unusual password in 'password'");
      }
    }
    return urls;
  }

  private static boolean isServer(String url) {
    try {
      EndpointTypes.SERVER.parse(url);
      return true;
    } catch (IllegalArgumentException mayQuotePassword) {
      return false;
    }
  }

  private static String pluginUrl(String url) {
    if (InstalledProviders.find(ServerSource.class, url) == null) {
      throw new IllegalArgumentException(
          "no plugin is installed for this URL's scheme; give Weir its jar with --plugins");
    }
    return url;
  }
}
