package dev.weir.loader.edit;

import static dev.weir.loader.edit.YamlLeaf.child;
import static dev.weir.loader.edit.YamlLeaf.entries;

import dev.weir.loader.yaml.YamlNode;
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
final class SecretDestinations {
  private static final Set<String> SENT_BY_ROUTES = Set.of("set_headers", "rewrite");
  private static final Set<String> SENT_BY_UPSTREAMS = Set.of("health", "load", "headers");
  private static final List<String> ADDRESSES = List.of("redis", "url", "query", "otlp");

  private final Map<String, YamlNode> upstreams;
  private final Map<String, YamlNode> groups;
  private final Map<String, List<YamlNode>> members = new HashMap<>();
  private final UnaryOperator<String> meaning;
  private final IdentityHashMap<YamlNode, Map<String, YamlNode>> known = new IdentityHashMap<>();

  /** {@code meaning} gives what a value as written expands to, since that may be a name. */
  SecretDestinations(YamlNode root, UnaryOperator<String> meaning) {
    this.meaning = meaning;
    upstreams = byName(child(root, "upstreams"));
    groups = byName(child(root, "groups"));
    for (YamlNode.MappingEntry route : entries(child(root, "routes"))) {
      members.computeIfAbsent(groupOf(route.value()), name -> new ArrayList<>()).add(route.value());
    }
  }

  /** The settings as written, each with its node. None for a value that stays in the gateway. */
  Map<String, YamlNode> of(YamlLeaf leaf) {
    Map<String, YamlNode> found = new LinkedHashMap<>();
    if (leaf.key(-3).equals("filters")) {
      return ofFilterSetting(leaf);
    }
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

  /** A filter may send a setting wherever its other settings or its routes lead. */
  private Map<String, YamlNode> ofFilterSetting(YamlLeaf leaf) {
    Map<String, YamlNode> found = new LinkedHashMap<>();
    int depth = leaf.path().size() - 1;
    YamlLeaf.under(leaf.parents().get(depth)).forEach(other -> addTo(other.value(), found));
    if (depth > 2) {
      found.putAll(ofOwner(leaf, leaf.parents().get(2)));
    } else {
      groups.values().forEach(group -> addTargets(group, found));
      members.values().forEach(routes -> routes.forEach(route -> addTargets(route, found)));
    }
    return found;
  }

  private Map<String, YamlNode> ofOwner(YamlLeaf leaf, YamlNode owner) {
    Map<String, YamlNode> found = new LinkedHashMap<>();
    addTargets(owner, found);
    if (leaf.key(0).equals("routes")) {
      addTargets(groups.get(groupOf(owner)), found);
    } else {
      members.getOrDefault(leaf.key(1), List.of()).forEach(route -> addTargets(route, found));
    }
    return found;
  }

  /** Adds where a route, a group or a fallback leads. */
  private void addTargets(@Nullable YamlNode owner, Map<String, YamlNode> found) {
    YamlNode to = child(owner, "to");
    YamlLeaf.under(to).stream()
        .filter(one -> one.path().isEmpty())
        .forEach(l -> addTo(l.value(), found));
    entries(to).forEach(share -> addTo(share.key(), found));
    add("queue", child(child(owner, "queue"), "amqp"), found);
    YamlNode fallback = child(owner, "fallback");
    if (fallback instanceof YamlNode.Sequence steps) {
      steps.items().forEach(step -> addTargets(step, found));
    } else if (fallback != null) {
      addTargets(fallback, found);
    }
  }

  private void addTo(YamlNode.Scalar target, Map<String, YamlNode> found) {
    YamlNode upstream = upstreams.get(meaning.apply(target.written()).strip());
    if (upstream == null) {
      found.putIfAbsent("server " + target.written(), target);
    } else {
      addUpstream(upstream, found);
    }
  }

  private static void addUpstream(YamlNode upstream, Map<String, YamlNode> found) {
    YamlNode servers = upstream instanceof YamlNode.Mapping ? child(upstream, "servers") : upstream;
    for (YamlLeaf server : YamlLeaf.under(servers)) {
      if (server.path().isEmpty() || server.key(0).equals("url")) {
        found.putIfAbsent("server " + server.written(), server.value());
      }
    }
    add("dns", child(upstream, "dns"), found);
    add("tls", child(upstream, "tls"), found);
    add("load", child(child(upstream, "load"), "url"), found);
  }

  private static void add(String key, @Nullable YamlNode node, Map<String, YamlNode> found) {
    for (YamlLeaf leaf : YamlLeaf.under(node)) {
      found.putIfAbsent(key + leaf.path() + " " + leaf.written(), leaf.value());
    }
  }

  private String groupOf(YamlNode route) {
    return child(route, "group") instanceof YamlNode.Scalar name
        ? meaning.apply(name.written()).strip()
        : "";
  }

  private static Map<String, YamlNode> byName(@Nullable YamlNode mapping) {
    Map<String, YamlNode> nodes = new HashMap<>();
    entries(mapping).forEach(entry -> nodes.put(entry.key().text(), entry.value()));
    return nodes;
  }
}
