package dev.weir.loader.value;

import static dev.weir.loader.value.NumberTypes.check;
import static dev.weir.loader.value.NumberTypes.refusal;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.loader.schema.JsonSchemaBuilder;
import dev.weir.loader.schema.ScalarSettingType;
import dev.weir.policy.ServerSettings.Endpoint;
import dev.weir.policy.Upstream;
import dev.weir.request.IpAddress;
import dev.weir.request.IpNetwork;
import java.net.IDN;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Hosts, ports, networks and servers' URLs. No name is looked up. */
public final class EndpointTypes {
  private static final String EVERY_INTERFACE = "0.0.0.0";
  private static final String LOOPBACK = "127.0.0.1";

  private static final int DNS_PORT = 53;
  private static final int MAX_PORT = 65_535;
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("(\\[[^\\]]*]|[^:\\[\\]]*)(?::([^:]*))?");
  private static final Pattern HOST_NAME = Pattern.compile("[a-z0-9_][a-z0-9_.-]{0,252}");
  private static final Pattern NUMERIC = Pattern.compile("[0-9.]+");

  /** An address to listen on, where a port alone means every interface. */
  public static final ScalarSettingType<Endpoint> PUBLIC = listenAddress(EVERY_INTERFACE);

  /** An address to listen on, where a port alone means this machine only. */
  public static final ScalarSettingType<Endpoint> PRIVATE = listenAddress(LOOPBACK);

  public static final ScalarSettingType<Upstream.Url> SERVER =
      ScalarSettingType.of(
          "a URL",
          "http://10.0.0.1:8080, with no path",
          JsonSchemaBuilder.matching("https?://[^/?#@]+/?"),
          EndpointTypes::server);

  /** What a {@code Host} header holds. */
  public static final ScalarSettingType<String> AUTHORITY =
      ScalarSettingType.of(
          "a host", "shop.example", JsonSchemaBuilder.matching("[^/ ]+"), EndpointTypes::authority);

  public static final ScalarSettingType<String> DOMAIN =
      ScalarSettingType.of(
          "a domain",
          "svc.cluster.local",
          JsonSchemaBuilder.matching("[^/: ]+"),
          EndpointTypes::host);

  public static final ScalarSettingType<Endpoint> NAME_SERVER =
      ScalarSettingType.of(
          "an IP address with an optional port",
          "10.0.0.2 or 10.0.0.2:8600",
          JsonSchemaBuilder.matching("[^/ ]+"),
          EndpointTypes::nameServer);

  /** A host that requests ask for, in lower case, which may start with {@code *.}. */
  public static final ScalarSettingType<String> HOST_PATTERN =
      ScalarSettingType.of(
          "a host",
          "shop.example or \"*.shop.example\"",
          JsonSchemaBuilder.matching("(\\*\\.)?[^*/: ]+|\\[.*\\]"),
          EndpointTypes::hostPattern);

  public static final ScalarSettingType<IpNetwork> NETWORK =
      ScalarSettingType.of(
          "an IP address or network",
          "10.0.0.0/8",
          JsonSchemaBuilder.matching("[0-9A-Fa-f:.]+(/[0-9]+)?"),
          IpNetwork::parse);

  private EndpointTypes() {}

  /** Whether listening on one host takes the other as well. Either wildcard takes both families. */
  public static boolean covers(String listening, String other) {
    return listening.equals(EVERY_INTERFACE)
        || listening.equals("::")
        || listening.equals(other)
        || (isLoopback(listening) && isLoopback(other));
  }

  public static boolean isLoopback(String host) {
    return host.equals(LOOPBACK) || host.equals("localhost");
  }

  private static ScalarSettingType<Endpoint> listenAddress(String defaultHost) {
    return ScalarSettingType.of(
        "a port or an address",
        "8080 or 127.0.0.1:8080",
        JsonSchemaBuilder.anyOf(
            JsonSchemaBuilder.of("type", "integer", "minimum", 0, "maximum", MAX_PORT),
            JsonSchemaBuilder.matching("([^/]*:)?[0-9]+")),
        text -> endpoint(text, defaultHost));
  }

  private static Endpoint endpoint(String text, String defaultHost) {
    if (text.contains("/")) {
      throw new IllegalArgumentException("write HOST:PORT or a port, not a URL");
    }
    Matcher parts =
        HOST_AND_PORT.matcher(text.matches("-?[0-9]+([.,][0-9]+)?") ? ":" + text : text);
    check(parts.matches(), text, "is not HOST:PORT; an IPv6 address is written \"[::1]:8080\"");
    check(parts.group(2) != null, text, "has no port; write HOST:PORT, such as 127.0.0.1:8080");
    String host =
        switch (parts.group(1)) {
          case "" -> defaultHost;
          case "*" -> EVERY_INTERFACE;
          default -> host(parts.group(1));
        };
    return new Endpoint(host, port(parts.group(2), 0));
  }

  /** A URL may hold a password or a token, so no message repeats it. */
  private static Upstream.Url server(String url) {
    boolean secure = url.regionMatches(true, 0, "https:", 0, "https:".length());
    String scheme = secure ? "https://" : "http://";
    if (!url.regionMatches(true, 0, scheme, 0, scheme.length())) {
      throw new IllegalArgumentException(
          "a URL starts with http:// or https://, as in http://10.0.0.1:8080");
    }
    String rest = url.substring(scheme.length()).replaceFirst("/$", "");
    if (rest.contains("@")) {
      throw new IllegalArgumentException("a server's URL cannot hold a user name or a password");
    }
    if (rest.contains("/") || rest.contains("?") || rest.contains("#")) {
      throw new IllegalArgumentException(
          "a server's URL ends after its port, since each request keeps its own path and query");
    }
    Matcher parts = HOST_AND_PORT.matcher(rest);
    if (!parts.matches() || parts.group(1).isEmpty()) {
      throw new IllegalArgumentException("write http://HOST:PORT, or http://[::1]:PORT for IPv6");
    }
    int usual = secure ? 443 : 80;
    return new Upstream.Url(
        secure, host(parts.group(1)), parts.group(2) == null ? usual : port(parts.group(2), 1));
  }

  private static String authority(String text) {
    Matcher parts = HOST_AND_PORT.matcher(text);
    check(!text.contains("/") && parts.matches(), text, "is not HOST or HOST:PORT");
    String host = bracketed(host(parts.group(1)));
    return parts.group(2) == null ? host : host + ":" + port(parts.group(2), 1);
  }

  private static Endpoint nameServer(String text) {
    Matcher parts = HOST_AND_PORT.matcher(text);
    boolean bareV6 = !parts.matches();
    String address = (bareV6 ? text : parts.group(1)).replace("[", "").replace("]", "");
    return new Endpoint(
        IpAddress.parse(address).toString(),
        bareV6 || parts.group(2) == null ? DNS_PORT : port(parts.group(2), 1));
  }

  private static String bracketed(String host) {
    return host.contains(":") ? "[" + host + "]" : host;
  }

  private static String hostPattern(String text) {
    check(!text.equals("*"), text, "is not needed; leave 'host' out to match every host");
    Matcher parts = HOST_AND_PORT.matcher(text);
    if (text.contains("/") || !parts.matches() || parts.group(2) != null) {
      throw refusal(text, "is more than a host; leave out any scheme, port and path");
    }
    String wildcard = text.startsWith("*.") ? "*." : "";
    String name = text.substring(wildcard.length());
    check(!name.contains("*"), text, "has a '*' that is not its whole first label");
    String host = host(name.endsWith(".") ? name.substring(0, name.length() - 1) : name);
    return wildcard + bracketed(host);
  }

  /** In lower case and ASCII, and without an IPv6 address's brackets. */
  private static String host(String text) {
    if (text.startsWith("[") || NUMERIC.matcher(text).matches()) {
      return IpAddress.parse(text.replace("[", "").replace("]", "")).toString();
    }
    String name = ascii(text).toLowerCase(Locale.ROOT);
    check(HOST_NAME.matcher(name).matches() && !name.contains(".."), text, "is not a host's name");
    return name;
  }

  private static String ascii(String name) {
    try {
      return US_ASCII.newEncoder().canEncode(name) ? name : IDN.toASCII(name);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("'" + name + "' is not a host's name", e);
    }
  }

  private static int port(String text, int least) {
    int port = text.matches("[0-9]{1,5}") ? Integer.parseInt(text) : -1;
    check(port >= least && port <= MAX_PORT, text, "is not a port from " + least + " to 65535");
    return port;
  }
}
