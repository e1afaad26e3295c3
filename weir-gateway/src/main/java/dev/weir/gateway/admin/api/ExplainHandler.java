package dev.weir.gateway.admin.api;

import dev.weir.engine.CompiledPolicy;
import dev.weir.explain.CommandLineRequest;
import dev.weir.explain.ExplainReport;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminHandler;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.request.IpAddress;
import dev.weir.request.RequestView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** {@code POST /api/explain}. No message repeats the body, which may hold a secret. */
record ExplainHandler(AdminGatewayState node) implements AdminHandler {
  private static final Set<String> MEMBERS = Set.of("method", "url", "headers", "ip");

  @Override
  public AdminResponse handle(AdminRequest request) throws AdminException {
    if (!(request.json() instanceof Map<?, ?> body) || !MEMBERS.containsAll(body.keySet())) {
      throw new AdminException(400, "Send an object with url, and any of method, headers and ip.");
    }
    RequestView typed;
    try {
      typed =
          CommandLineRequest.of(
              text(body, "method", "GET"),
              text(body, "url", ""),
              headerLines(body.get("headers")),
              IpAddress.parse(text(body, "ip", CommandLineRequest.USUAL_PEER)));
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, String.valueOf(e.getMessage()));
    }
    CompiledPolicy policy = node.compiledPolicy().get();
    return AdminResponse.json(
        new ExplainReport(typed, policy.admission().explain(typed), policy.policy()).outline());
  }

  /** A form sends a field that was left empty as blank text. */
  private static String text(Map<?, ?> body, String member, String usual) throws AdminException {
    Object value = body.get(member);
    if (value != null && !(value instanceof String)) {
      throw new AdminException(400, member + " must be a string.");
    }
    return value instanceof String text && !text.isBlank() ? text.strip() : usual;
  }

  private static List<String> headerLines(@Nullable Object headers) throws AdminException {
    List<String> lines = new ArrayList<>();
    if (headers instanceof Map<?, ?> byName) {
      byName.forEach((name, value) -> lines.add(name + ": " + value));
    } else if (headers instanceof List<?> list) {
      list.forEach(line -> lines.add(String.valueOf(line).strip()));
    } else if (headers != null) {
      throw new AdminException(400, "headers must be a list of lines, or an object.");
    }
    lines.removeIf(String::isEmpty);
    return lines;
  }
}
