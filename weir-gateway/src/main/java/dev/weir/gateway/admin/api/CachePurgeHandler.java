package dev.weir.gateway.admin.api;

import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminHandler;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.cache.CachePurge;
import dev.weir.json.StructuredOutput;

/** {@code DELETE /api/cache}. */
record CachePurgeHandler(AdminGatewayState node) implements AdminHandler {
  @Override
  public AdminResponse handle(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("route", "url", "prefix");
    String route = request.query("route");
    if (route != null
        && node.compiledPolicy().get().policy().routes().stream()
            .noneMatch(each -> each.name().equals(route))) {
      throw new AdminException(404, "The policy has no route of that name.");
    }
    CachePurge purge;
    try {
      purge = new CachePurge(route, request.query("url"), request.query("prefix"));
    } catch (IllegalArgumentException e) {
      throw new AdminException(400, String.valueOf(e.getMessage()));
    }
    long purged = node.cache().purge(purge);
    request.logChange(
        node.events(),
        route == null ? "the cache" : "the cache of route " + route,
        purged + " selected entries",
        "none");
    return AdminResponse.json(new StructuredOutput().with("purged", purged));
  }
}
