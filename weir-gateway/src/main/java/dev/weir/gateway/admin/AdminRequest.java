package dev.weir.gateway.admin;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.http.RequestHead;
import dev.weir.json.JsonValueReader;
import dev.weir.request.RequestTarget;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A request to the admin port, with its whole body. */
public final class AdminRequest {
  private static final Logger LOG = LoggerFactory.getLogger(AdminRequest.class);

  private final RequestHead head;
  private final RequestTarget target;
  private final String name;
  private final byte[] body;
  private final boolean hasToken;

  AdminRequest(RequestHead head, RequestTarget target, String name, byte[] body, boolean hasToken) {
    this.head = head;
    this.target = target;
    this.name = name;
    this.body = body;
    this.hasToken = hasToken;
  }

  /** What the {@code *} of the handler's path stands for, decoded; empty if there is none. */
  public String name() {
    return name;
  }

  /** A query parameter, decoded; null if there is none. To repeat one is refused. */
  public @Nullable String query(String parameter) throws AdminException {
    List<String> values = target.query(parameter);
    if (values.size() > 1) {
      throw new AdminException(400, "Give ?" + parameter + "= once.");
    }
    return values.isEmpty() ? null : values.get(0);
  }

  /** Each value of a query parameter that may be repeated. */
  public List<String> queries(String parameter) {
    return target.query(parameter);
  }

  /** A query parameter that is a whole number from 0 to {@code max}, or else {@code usual}. */
  public long number(String parameter, long usual, long max) throws AdminException {
    String text = query(parameter);
    if (text != null && (!text.matches("[0-9]{1,18}") || Long.parseLong(text) > max)) {
      String range = max == Long.MAX_VALUE ? "" : " up to " + max;
      throw new AdminException(400, "?" + parameter + "= must be a whole number" + range + ".");
    }
    return text == null ? usual : Long.parseLong(text);
  }

  /** Refuses any other query parameter, which is likely to be a misspelt one. */
  public void refuseQueriesBut(String... known) throws AdminException {
    int start = head.target().indexOf('?') + 1;
    for (String pair : (start == 0 ? "" : head.target().substring(start)).split("&", -1)) {
      if (!pair.isEmpty() && !List.of(known).contains(pair.split("=", 2)[0])) {
        throw new AdminException(
            400,
            known.length == 0
                ? "This takes no query."
                : "The query may hold only " + String.join(" and ", known) + ".");
      }
    }
  }

  public @Nullable String header(String name) {
    return head.headers().get(name);
  }

  public byte[] body() {
    return body;
  }

  /** The body as {@link JsonValueReader} reads it, whatever its {@code Content-Type}. */
  public @Nullable Object json() throws AdminException {
    try {
      return JsonValueReader.parse(body);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "The body is not JSON: " + e.getMessage() + ".");
    }
  }

  /** The address that the request came from. */
  public String peer() {
    return head.from().text();
  }

  /** Whether it holds the right token, which a read may not have needed. */
  public boolean hasToken() {
    return hasToken;
  }

  /** Logs a change that has been made. No argument may hold a secret or a line break. */
  public void logChange(EventBus events, String what, String before, String after) {
    String change = "%s changed %s from %s to %s".formatted(peer(), what, before, after);
    LOG.info(change);
    events.report(StateChangeEvent.EventKind.ADMIN, "", change, "changed");
  }
}
