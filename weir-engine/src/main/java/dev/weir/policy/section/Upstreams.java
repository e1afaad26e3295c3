package dev.weir.policy.section;

import dev.weir.policy.Serving;
import dev.weir.policy.Upstream;
import dev.weir.policy.form.Located;
import dev.weir.policy.form.Slot;
import dev.weir.policy.form.Values;
import dev.weir.policy.value.Endpoints;
import dev.weir.policy.value.Names;
import java.util.ArrayList;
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
  private final Map<String, String> namesByAddress = new HashMap<>();

  private final Set<String> named;
  private final boolean whole;
  private final Serving serving;

  /** {@code whole} is whether no upstream was lost to an error. */
  Upstreams(Map<String, Values> upstreams, boolean whole, Serving serving) {
    this.named = upstreams.keySet();
    this.whole = whole;
    this.serving = serving;
    for (Map.Entry<String, Values> upstream : upstreams.entrySet()) {
      List<Upstream.Server> servers = new ArrayList<>();
      for (Values values : upstream.getValue().get(UpstreamSection.SERVERS, List.of())) {
        Upstream.Server server = values.find(UpstreamSection.URL);
        if (server != null) {
          servers.add(server);
          note(server, values.slot(UpstreamSection.URL));
        }
      }
      all.put(
          upstream.getKey(),
          UpstreamSection.upstream(upstream.getKey(), servers, upstream.getValue()));
    }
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
    Upstream.Server server = Endpoints.SERVER.read(slot);
    if (server == null) {
      return null;
    }
    note(server, slot);
    String name = namesByAddress.computeIfAbsent(address(server), first -> slot.written());
    all.computeIfAbsent(
        name, first -> UpstreamSection.upstream(name, List.of(server), Values.none(slot)));
    return name;
  }

  Map<String, Upstream> all() {
    return Collections.unmodifiableMap(all);
  }

  private static String address(Upstream.Server server) {
    return server.host() + ":" + server.port();
  }

  private void note(Upstream.Server server, Slot url) {
    url.hide(server.host());
    url.hide(address(server));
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
