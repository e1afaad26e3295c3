package dev.weir.gateway.admin;

/** Answers one method and path of the admin port. Several threads may call it at once. */
@FunctionalInterface
public interface Handler {
  /** The request has passed the rules of access. It may block, unless it is a probe. */
  AdminAnswer answer(AdminRequest request) throws AdminException;
}
