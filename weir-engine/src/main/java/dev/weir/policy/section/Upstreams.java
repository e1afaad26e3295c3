package dev.weir.policy.section;

import dev.weir.policy.Serving;
import dev.weir.policy.Upstream;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Names;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The named upstreams, and those that routes make by giving a URL. */
final class Upstreams {
  private final Map<String, Upstream> all = new LinkedHashMap<>();

  /** Spellings of one URL share an upstream, which takes the first one's name. */
  private final Map<Upstream.Url, String> namesByUrl = new HashMap<>();

  private final Set<String> named;
  private final boolean whole;
  private final Serving serving;

  /** {@code whole} is whether no upstream was lost to an error. */
  Upstreams(Map<String, Values> upstreams, boolean whole, Serving serving) {
    this.named = upstreams.keySet();
    this.whole = whole;
    this.serving = serving;
    for (Map.Entry<String, Values> upstream : upstreams.entrySet()) {
      Values values = upstream.getValue();
      all.put(
          upstream.getKey(), UpstreamSection.upstream(upstream.getKey(), servers(values), values));
    }
  }

  private List<Upstream.Server> servers(Values upstream) {
    Map<Upstream.Url, Upstream.Server> servers = new LinkedHashMap<>();
    for (Values values : upstream.get(UpstreamSection.SERVERS, List.of())) {
      Upstream.Url url = values.find(UpstreamSection.URL);
      if (url != null) {
        Slot place = values.slot(UpstreamSection.URL);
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
  @Nullable String resolve(Located<String> to) {
    Slot slot = to.slot();
    if (all.containsKey(to.value())) {
      return to.value();
    }
    if (!to.value().matches("(?s).*([:/@]|\\..*\\.).*|localhost")) {
      if (whole) {
        String advice = named.isEmpty() ? "; write a URL, or add it under 'upstreams'" : "";
        slot.error(Names.unknown("upstream", to, named) + advice);
      }
      return null;
    }
    Upstream.Url url = Endpoints.SERVER.read(slot);
    if (url == null) {
      return null;
    }
    note(url, slot);
    String name = namesByUrl.computeIfAbsent(url, first -> slot.written());
    Values none = Values.none(slot);
    List<Upstream.Server> servers = List.of(UpstreamSection.server(url, slot, none));
    all.computeIfAbsent(name, first -> UpstreamSection.upstream(name, servers, none));
    return name;
  }

  Map<String, Upstream> all() {
    return Collections.unmodifiableMap(all);
  }

  private void note(Upstream.Url server, Slot url) {
    url.hide(server.host());
    url.hide(server.host() + ":" + server.port());
    for (Serving.Listener listener : serving.listen()) {
      Serving.Endpoint own = listener.address();
      boolean here =
          own.host().equals(server.host())
              || (Endpoints.isLoopback(server.host())
                  && Endpoints.covers(own.host(), server.host()));
      if (here && own.port() == server.port()) {
        url.warn("Weir itself listens here, so requests would loop; change this port or 'listen'");
      }
    }
  }
}
