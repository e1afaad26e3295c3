package dev.weir.policy.edit;

import static dev.weir.policy.edit.Leaf.child;
import static dev.weir.policy.edit.Leaf.entries;

import dev.weir.policy.yaml.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Where a policy sends its values: each setting that decides who receives one. */
final class Destinations {
  private static final Set<String> SENT_BY_ROUTES = Set.of("set_headers", "rewrite");
  private static final Set<String> SENT_BY_UPSTREAMS = Set.of("health", "load", "headers");
  private static final List<String> ADDRESSES = List.of("redis", "url", "query", "otlp");

  private final Map<String, Node> upstreams;
  private final Map<String, Node> groups;
  private final Map<String, List<Node>> members = new HashMap<>();
  private final UnaryOperator<String> meaning;
  private final IdentityHashMap<Node, Map<String, Node>> known = new IdentityHashMap<>();

  /** {@code meaning} gives what a value as written expands to, since that may be a name. */
  Destinations(Node root, UnaryOperator<String> meaning) {
    this.meaning = meaning;
    upstreams = byName(child(root, "upstreams"));
    groups = byName(child(root, "groups"));
    for (Node.Entry route : entries(child(root, "routes"))) {
      members.computeIfAbsent(groupOf(route.value()), name -> new ArrayList<>()).add(route.value());
    }
  }

  /** The settings as written, each with its node. None for a value that stays in the gateway. */
  Map<String, Node> of(Leaf leaf) {
    Map<String, Node> found = new LinkedHashMap<>();
    switch (leaf.key(0)) {
      case "routes", "groups" -> {
        if (SENT_BY_ROUTES.contains(leaf.key(2))) {
          return known.computeIfAbsent(leaf.parents().get(2), owner -> ofOwner(leaf, owner));
        }
        if (leaf.key(2).equals("fallback") && SENT_BY_ROUTES.contains(leaf.key(3))) {
          addTargets(leaf.parents().get(3), found);
        }
      }
      case "upstreams" -> {
        if (SENT_BY_UPSTREAMS.contains(leaf.key(2))) {
          addUpstream(leaf.parents().get(2), found);
        }
      }
      default -> {
        // A section's credentials go to the server that the same section names.
        int depth = leaf.path().size() - (leaf.key(-2).equals("headers") ? 2 : 1);
        if (depth > 0 && !Set.of("every", "timeout", "sample").contains(leaf.key(-1))) {
          ADDRESSES.forEach(key -> add(key, child(leaf.parents().get(depth), key), found));
        }
      }
    }
    return found;
  }

  private Map<String, Node> ofOwner(Leaf leaf, Node owner) {
    Map<String, Node> found = new LinkedHashMap<>();
    addTargets(owner, found);
    if (leaf.key(0).equals("routes")) {
      addTargets(groups.get(groupOf(owner)), found);
    } else {
      members.getOrDefault(leaf.key(1), List.of()).forEach(route -> addTargets(route, found));
    }
    return found;
  }

  /** Adds where a route, a group or a fallback leads. */
  private void addTargets(@Nullable Node owner, Map<String, Node> found) {
    Node to = child(owner, "to");
    Leaf.under(to).stream()
        .filter(one -> one.path().isEmpty())
        .forEach(l -> addTo(l.value(), found));
    entries(to).forEach(share -> addTo(share.key(), found));
    add("queue", child(child(owner, "queue"), "amqp"), found);
    Node fallback = child(owner, "fallback");
    if (fallback instanceof Node.Sequence steps) {
      steps.items().forEach(step -> addTargets(step, found));
    } else if (fallback != null) {
      addTargets(fallback, found);
    }
  }

  private void addTo(Node.Scalar target, Map<String, Node> found) {
    Node upstream = upstreams.get(meaning.apply(target.written()).strip());
    if (upstream == null) {
      found.putIfAbsent("server " + target.written(), target);
    } else {
      addUpstream(upstream, found);
    }
  }

  private static void addUpstream(Node upstream, Map<String, Node> found) {
    Node servers = upstream instanceof Node.Mapping ? child(upstream, "servers") : upstream;
    for (Leaf server : Leaf.under(servers)) {
      if (server.path().isEmpty() || server.key(0).equals("url")) {
        found.putIfAbsent("server " + server.written(), server.value());
      }
    }
    add("dns", child(upstream, "dns"), found);
    add("tls", child(upstream, "tls"), found);
    add("load", child(child(upstream, "load"), "url"), found);
  }

  private static void add(String key, @Nullable Node node, Map<String, Node> found) {
    for (Leaf leaf : Leaf.under(node)) {
      found.putIfAbsent(key + leaf.path() + " " + leaf.written(), leaf.value());
    }
  }

  private String groupOf(Node route) {
    return child(route, "group") instanceof Node.Scalar name
        ? meaning.apply(name.written()).strip()
        : "";
  }

  private static Map<String, Node> byName(@Nullable Node mapping) {
    Map<String, Node> nodes = new HashMap<>();
    entries(mapping).forEach(entry -> nodes.put(entry.key().text(), entry.value()));
    return nodes;
  }
}
