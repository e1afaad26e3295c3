package dev.weir.loader.section;

import dev.weir.loader.schema.SectionValues;
import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.ValueWithPosition;
import dev.weir.loader.value.EndpointTypes;
import dev.weir.loader.value.NameTypes;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.plugin.UpstreamRef;
import dev.weir.policy.ServerSettings;
import dev.weir.policy.Upstream;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The named upstreams, and those that routes make by giving a URL. */
final class UpstreamResolver {
  private static final Pattern URL_WITH_PATH =
      Pattern.compile("(\\w+://[^/?#]*+)([/?][!-~&&[^#]]*+)");

  private final Map<String, Upstream> all = new LinkedHashMap<>();

  /** Spellings of one URL share an upstream, which takes the first one's name. */
  private final Map<Upstream.Url, String> namesByUrl = new HashMap<>();

  private final Set<String> named;
  private final boolean whole;
  private final ServerSettings gateway;

  /** {@code whole} is whether no upstream was lost to an error. */
  UpstreamResolver(Map<String, SectionValues> upstreams, boolean whole, ServerSettings gateway) {
    this.named = upstreams.keySet();
    this.whole = whole;
    this.gateway = gateway;
    for (Map.Entry<String, SectionValues> upstream : upstreams.entrySet()) {
      SectionValues values = upstream.getValue();

      all.put(
          upstream.getKey(), UpstreamSection.upstream(upstream.getKey(), servers(values), values));
    }
  }

  private List<Upstream.Server> servers(SectionValues upstream) {
    Map<Upstream.Url, Upstream.Server> servers = new LinkedHashMap<>();
    for (SectionValues values : upstream.get(UpstreamSection.SERVERS, List.of())) {
      Upstream.Url url = values.find(UpstreamSection.URL);
      if (url != null) {
        SettingValue place = values.slot(UpstreamSection.URL);
        note(url, place);
        if (servers.putIfAbsent(url, UpstreamSection.server(url, place, values)) != null) {
          place.warn(
              "this server is listed already, and counts once; use 'weight' to send it more");
        }
      }
    }
    return List.copyOf(servers.values());
  }

  /** The name of the upstream that a {@code to} means, or null after an error. */
  @Nullable String resolve(ValueWithPosition<String> to) {
    SettingValue slot = to.slot();
    if (all.containsKey(to.value())) {
      return to.value();
    }
    if (!to.value().matches("(?s).*([:/@]|\\..*\\.).*|localhost")) {
      if (whole) {
        String advice = named.isEmpty() ? "; write a URL, or add it under 'upstreams'" : "";
        slot.error(NameTypes.unknown("upstream", to, named) + advice);
      }
      return null;
    }
    Upstream.Url url = EndpointTypes.SERVER.read(slot);
    if (url == null) {
      return null;
    }
    note(url, slot);
    String name = namesByUrl.computeIfAbsent(url, first -> slot.written());
    SectionValues none = SectionValues.none(slot);
    List<Upstream.Server> servers = List.of(UpstreamSection.server(url, slot, none));
    all.computeIfAbsent(name, first -> UpstreamSection.upstream(name, servers, none));
    return name;
  }

  /** The same for a name, or for a URL that may go on with a path. */
  @Nullable UpstreamRef resolveWithPath(ValueWithPosition<String> written) {
    Matcher parts = URL_WITH_PATH.matcher(written.value());
    if (!parts.matches() || !(written.slot().node() instanceof YamlNode.Scalar whole)) {
      String name = resolve(written);
      return name == null ? null : new UpstreamRef(name, "");
    }
    String server = parts.group(1);
    String shown = whole.isExpanded() ? whole.written() : server;
    YamlNode shortened = new YamlNode.Scalar(whole.place(), server, shown, whole.plain());
    String name = resolve(new ValueWithPosition<>(server, written.slot().item(shortened)));
    return name == null ? null : new UpstreamRef(name, parts.group(2));
  }

  Map<String, Upstream> all() {
    return Collections.unmodifiableMap(all);
  }

  private void note(Upstream.Url server, SettingValue url) {
    url.hide(server.host());
    url.hide(server.host() + ":" + server.port());
    for (ServerSettings.ListenerSettings listener : gateway.listen()) {
      ServerSettings.Endpoint own = listener.address();
      boolean here =
          own.host().equals(server.host())
              || (EndpointTypes.isLoopback(server.host())
                  && EndpointTypes.covers(own.host(), server.host()));
      if (here && own.port() == server.port()) {
        url.warn("Weir itself listens here, so requests would loop; change this port or 'listen'");
      }
    }
  }
}
