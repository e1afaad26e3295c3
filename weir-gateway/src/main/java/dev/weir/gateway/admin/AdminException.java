package dev.weir.gateway.admin;

/** A request that cannot be met. The client gets a problem with this status and detail. */
public final class AdminException extends Exception {
  private static final long serialVersionUID = 1;

  private final int status;

  public AdminException(int status, String detail) {
    super(detail, null, false, false);
    this.status = status;
  }

  AdminResponse response() {
    return AdminResponse.problem(status, String.valueOf(getMessage()));
  }
}
