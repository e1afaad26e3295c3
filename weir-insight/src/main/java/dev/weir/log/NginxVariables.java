package dev.weir.log;

import dev.weir.log.LogLineLayout.LayoutVariable;
import dev.weir.log.LogLineLayout.VariableEnd;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the variables of one nginx format say. Where several say the same, the best is taken. */
final class NginxVariables {
  /** For each role, the best first. */
  private static final Map<LogFieldRole, List<String>> CANDIDATES =
      Map.ofEntries(
          Map.entry(LogFieldRole.END, List.of("msec", "time_iso8601", "time_local")),
          Map.entry(LogFieldRole.DURATION, List.of("request_time")),
          Map.entry(
              LogFieldRole.ADDRESS,
              List.of(
                  "remote_addr",
                  "proxy_protocol_addr",
                  "realip_remote_addr",
                  "http_cf_connecting_ip",
                  "http_x_real_ip")),
          Map.entry(LogFieldRole.REQUEST, List.of("request")),
          Map.entry(LogFieldRole.METHOD, List.of("request_method")),
          Map.entry(LogFieldRole.TARGET, List.of("request_uri")),
          Map.entry(LogFieldRole.DECODED_PATH, List.of("uri", "document_uri")),
          Map.entry(LogFieldRole.QUERY, List.of("args", "query_string")),
          Map.entry(LogFieldRole.STATUS, List.of("status")),
          Map.entry(LogFieldRole.HOST, List.of("host", "http_host", "server_name")),
          Map.entry(LogFieldRole.REFERER, List.of("http_referer")),
          Map.entry(LogFieldRole.USER_AGENT, List.of("http_user_agent")),
          Map.entry(LogFieldRole.FORWARDED_FOR, List.of("http_x_forwarded_for")));

  private static final Pattern NUMBER =
      Pattern.compile("status|msec|request_(time|length)|(body_)?bytes_sent|(remote|server)_port");
  private static final Pattern LIST =
      Pattern.compile("upstream_(?!http_|cookie_).*|.*_x_forwarded_for");
  private static final Pattern TEXT =
      Pattern.compile("remote_user|request_body|(document_)?uri|(.*_)?(http|cookie)_.*");

  private final Map<String, LogFieldRole> roles = new HashMap<>();

  NginxVariables(Collection<String> names) {
    CANDIDATES.forEach(
        (role, best) ->
            best.stream()
                .filter(names::contains)
                .findFirst()
                .ifPresent(name -> roles.put(name, role)));
  }

  boolean has(LogFieldRole role) {
    return roles.containsValue(role);
  }

  LayoutVariable slot(String name, String then) {
    LogFieldRole role = roles.get(name);
    return new LayoutVariable(role, role == null ? fieldName(name) : null, extent(name), then);
  }

  private static @Nullable String fieldName(String name) {
    if (name.startsWith("cookie_")) {
      return "cookie:" + name.substring("cookie_".length());
    }
    return name.startsWith("http_")
        ? "header:" + name.substring("http_".length()).replace('_', '-')
        : null;
  }

  private static VariableEnd extent(String name) {
    if (name.equals("time_local")) {
      return VariableEnd.LOCAL_TIME;
    }
    if (name.equals("time_iso8601")) {
      return VariableEnd.ISO_TIME;
    }
    if (name.equals("request")) {
      return VariableEnd.REQUEST;
    }
    if (NUMBER.matcher(name).matches()) {
      return VariableEnd.NUMBER;
    }
    if (LIST.matcher(name).matches()) {
      return VariableEnd.LIST;
    }
    return TEXT.matcher(name).matches() ? VariableEnd.TEXT : VariableEnd.WORD;
  }
}
