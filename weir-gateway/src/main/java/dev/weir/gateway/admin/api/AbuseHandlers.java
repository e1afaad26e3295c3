package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNullElse;

import dev.weir.abuse.FlaggedClient;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.override.OverrideTarget;
import dev.weir.json.StructuredOutput;
import dev.weir.request.Sha256;
import java.time.Duration;

/** {@code GET} and {@code DELETE /api/abuse}. */
record AbuseHandlers(AdminGatewayState node, OverrideHandlers overrides) {
  private static final Duration USUALLY_SPARED = Duration.ofHours(1);

  AdminResponse read(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("match", "rows");
    StructuredOutput abuse =
        new AbuseFlagStatusTable(node, node.clock().nanos())
            .outline(node.compiledPolicy().get(), StatusTableRowSelector.of(request));
    if (abuse == null) {
      throw notSet();
    }
    return AdminResponse.json(abuse);
  }

  /** A lift is an override, which the store carries to any other node that has the flag. */
  AdminResponse lift(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("caller", "for");
    FlaggedClient client = asFlagged(client(node, requireNonNullElse(request.query("caller"), "")));
    Duration length =
        requireNonNullElse(OverrideHandlers.length(request.query("for")), USUALLY_SPARED);
    boolean wasFlagged = isFlagged(client);
    OverrideTarget subject =
        new OverrideTarget(OverrideTarget.OverriddenSetting.SPARED, client.toString());
    return AdminResponse.json(
        overrides.put(subject, true, length, request).with("was_flagged", wasFlagged));
  }

  static FlaggedClient client(AdminGatewayState node, String text) throws AdminException {
    if (node.compiledPolicy().get().policy().abuse() == null) {
      throw notSet();
    }
    try {
      return FlaggedClient.parse(text);
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, "Name the client: " + e.getMessage() + ".");
    }
  }

  /** A client that nothing vouches for is flagged under a hash, but known to people by name. */
  private FlaggedClient asFlagged(FlaggedClient typed) {
    String name = typed.clientName();
    FlaggedClient hashed = name == null ? typed : new FlaggedClient(Sha256.shown(name), null);
    return !isFlagged(typed) && isFlagged(hashed) ? hashed : typed;
  }

  private boolean isFlagged(FlaggedClient client) {
    return node.flags().of(client, node.clock().nanos()) != null;
  }

  private static AdminException notSet() {
    return new AdminException(404, "The policy has no 'abuse' setting, so nobody is flagged.");
  }
}
