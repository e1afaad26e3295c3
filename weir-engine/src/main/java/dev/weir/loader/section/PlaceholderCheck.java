package dev.weir.loader.section;

import dev.weir.loader.schema.SettingValue;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.loader.yaml.YamlNode;
import dev.weir.template.Placeholder;
import dev.weir.template.TextTemplate;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds placeholders that are misspelt, are another gateway's, or can have no value. */
final class PlaceholderCheck {
  private static final Pattern IN_BRACES =
      Pattern.compile("(?<!\\$)\\{ *+(([A-Za-z_][\\w.-]*+:?)[^\\s{}\"]*+) *+}");
  private static final Pattern NGINX_VARIABLE = Pattern.compile("\\$([a-z][a-z0-9_]*+)");
  private static final Map<String, String> NGINX_NAMES =
      Map.of(
          "remote_addr", "{ip}",
          "scheme", "{scheme}",
          "host", "{host}",
          "server_name", "{host}",
          "http_host", "{header:Host}",
          "request_method", "{method}",
          "uri", "{path}",
          "request_uri", "{uri}",
          "request_id", "{request_id}",
          "remote_user", "{client}");
  private static final Map<String, String> NGINX_PREFIXES =
      Map.of("http_", "header", "arg_", "query", "cookie_", "cookie");
  private static final Set<String> TEMPLATE_KEYS =
      Set.of("set_headers", "response_headers", "redirect");
  private static final Set<String> RESPONSE_KEYS = Set.of("respond", "refusal", "maintenance");

  private PlaceholderCheck() {}

  /** Warns of what would be sent as text, in a value that takes a request's placeholders. */
  static void warnOfText(SettingValue slot) {
    warnOfNginx(slot);
    Matcher found = IN_BRACES.matcher(slot.written());
    while (found.find()) {
      if (TextTemplate.ofRequest(found.group()).isLiteral()) {
        slot.warn(
            found.group()
                + " is no placeholder, so it is sent as text"
                + SpellingSuggester.among(found.group(2), words(kind -> !kind.isOfRefusal())));
      }
    }
  }

  static List<String> words(Predicate<Placeholder.PlaceholderKind> allowed) {
    return Stream.of(Placeholder.PlaceholderKind.values())
        .filter(allowed)
        .map(Placeholder.PlaceholderKind::word)
        .toList();
  }

  static void warnOfNginx(SettingValue slot) {
    Matcher found = NGINX_VARIABLE.matcher(slot.written());
    while (found.find()) {
      String advice = adviceFor(found.group(1));
      if (advice != null) {
        slot.warn(found.group() + " is a variable of nginx, and is sent as text; " + advice);
      } else if (found.group().equals(slot.written())) {
        slot.warn("this is sent as text; Weir's placeholders are in braces, as in {ip}");
      }
    }
  }

  private static @Nullable String adviceFor(String variable) {
    if (variable.equals("proxy_add_x_forwarded_for") || variable.equals("http_upgrade")) {
      return "remove the header, which Weir sets itself";
    }
    if (NGINX_NAMES.containsKey(variable)) {
      return "write " + NGINX_NAMES.get(variable);
    }
    for (Map.Entry<String, String> prefix : NGINX_PREFIXES.entrySet()) {
      if (variable.startsWith(prefix.getKey())) {
        String name = variable.substring(prefix.getKey().length());
        return "write {%s:%s}"
            .formatted(
                prefix.getValue(), prefix.getKey().equals("http_") ? name.replace('_', '-') : name);
      }
    }
    return null;
  }

  /** For a policy without {@code jwt}. */
  static void refuseClaims(SettingValue file) {
    visit(
        file,
        "",
        false,
        (slot, placeholder) -> {
          if (placeholder.kind() == Placeholder.PlaceholderKind.CLAIM) {
            slot.error(ClientReferenceCheck.NEEDS_JWT);
          }
        });
  }

  static void checkParameters(SettingValue route, Set<String> parameters) {
    visit(
        route,
        "",
        false,
        (slot, placeholder) -> {
          if (placeholder.kind() == Placeholder.PlaceholderKind.PARAM
              && !parameters.contains(placeholder.name())) {
            slot.error(
                slot.isExpanded()
                    ? "the value of " + slot.quoted() + " names a parameter that the route lacks"
                    : "the route's path has no parameter '"
                        + placeholder.name()
                        + "'"
                        + SpellingSuggester.among(placeholder.name(), parameters));
          }
        });
  }

  private static void visit(
      SettingValue slot,
      String key,
      boolean isTemplate,
      BiConsumer<SettingValue, Placeholder> check) {
    if (slot.node() instanceof YamlNode.Mapping mapping) {
      for (YamlNode.MappingEntry entry : mapping.entries()) {
        String inner = entry.key().text();
        boolean startsTemplates =
            inner.equals("headers")
                ? RESPONSE_KEYS.contains(key)
                : TEMPLATE_KEYS.contains(inner) && !key.equals("routes");
        visit(slot.entry(entry), inner, isTemplate || startsTemplates, check);
      }
    } else if (slot.node() instanceof YamlNode.Sequence list) {
      list.items().forEach(item -> visit(slot.item(item), key, isTemplate, check));
    } else if (isTemplate && slot.node() instanceof YamlNode.Scalar scalar) {
      Placeholder.in(List.of(scalar.text()))
          .forEach(placeholder -> check.accept(slot, placeholder));
    }
  }
}
