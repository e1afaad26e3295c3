package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNullElse;

import dev.weir.abuse.Caller;
import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.override.Subject;
import dev.weir.json.Outline;
import dev.weir.request.Sha256;
import java.time.Duration;

/** {@code GET} and {@code DELETE /api/abuse}. */
record AbuseHandlers(Node node, OverrideHandlers overrides) {
  private static final Duration USUALLY_SPARED = Duration.ofHours(1);

  AdminAnswer read(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("match", "rows");
    Outline abuse =
        new FlagTable(node, node.clock().nanos()).outline(node.plan().get(), Selection.of(request));
    if (abuse == null) {
      throw notSet();
    }
    return AdminAnswer.json(abuse);
  }

  /** A lift is an override, which the store carries to any other node that has the flag. */
  AdminAnswer lift(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("caller", "for");
    Caller caller = asFlagged(caller(node, requireNonNullElse(request.query("caller"), "")));
    Duration length =
        requireNonNullElse(OverrideHandlers.length(request.query("for")), USUALLY_SPARED);
    boolean wasFlagged = isFlagged(caller);
    Subject subject = new Subject(Subject.Kind.SPARED, caller.toString());
    return AdminAnswer.json(
        overrides.put(subject, true, length, request).with("was_flagged", wasFlagged));
  }

  static Caller caller(Node node, String text) throws AdminException {
    if (node.plan().get().policy().abuse() == null) {
      throw notSet();
    }
    try {
      return Caller.parse(text);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "Name the caller: " + e.getMessage() + ".");
    }
  }

  /** A client that nothing vouches for is flagged under a hash, but known to people by name. */
  private Caller asFlagged(Caller typed) {
    String name = typed.client();
    Caller hashed = name == null ? typed : new Caller(Sha256.shown(name), null);
    return !isFlagged(typed) && isFlagged(hashed) ? hashed : typed;
  }

  private boolean isFlagged(Caller caller) {
    return node.flags().of(caller, node.clock().nanos()) != null;
  }

  private static AdminException notSet() {
    return new AdminException(404, "The policy has no 'abuse' setting, so nobody is flagged.");
  }
}
