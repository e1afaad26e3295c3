package dev.weir.gateway.admin;

/** Handles one method and path of the admin port. Several threads may call it at once. */
@FunctionalInterface
public interface AdminHandler {
  /** The request has passed the rules of access. It may block, unless it is a probe. */
  AdminResponse handle(AdminRequest request) throws AdminException;
}
