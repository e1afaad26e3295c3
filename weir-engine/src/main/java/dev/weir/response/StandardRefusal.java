package dev.weir.response;

/** The responses that never vary, to a request that its ticket refuses. */
public enum StandardRefusal {
  BAD_TARGET(400, "The request's path is malformed or ambiguous."),
  UNAUTHENTICATED(401, "The request has no valid credentials."),
  FORBIDDEN(403, "This client may not use this route."),
  NO_ROUTE(404, "No route matches this request."),
  BREAKER_OPEN(503, "The upstream is failing, so the circuit breaker is open."),
  MAINTENANCE(503, "The service is down for maintenance."),
  STORE_UNAVAILABLE(503, "The store that counts this request's limits cannot be reached."),
  TOKENS_BUSY(503, "Too many tokens or passwords are waiting to be verified."),
  SHED(503, "The upstream is overloaded."),
  ROUTE_OFF(503, "The route is switched off.");

  public static final String MEDIA_TYPE = "application/problem+json";

  /** The hint on a 503 whose end Weir cannot foresee. */
  public static final long GUESSED_RETRY_SECONDS = 5;

  private final int status;
  private final String detail;

  StandardRefusal(int status, String detail) {
    this.status = status;
    this.detail = detail;
  }

  public int status() {
    return status;
  }

  public String body() {
    String title =
        switch (status) {
          case 400 -> "Bad Request";
          case 401 -> "Unauthorized";
          case 403 -> "Forbidden";
          case 404 -> "Not Found";
          default -> "Service Unavailable";
        };
    return body(status, title, detail);
  }

  /** A problem's body with one more member, whose text is escaped already. */
  public static String withRequestId(String body, String id) {
    return body.substring(0, body.length() - 1) + ",\"request_id\":\"" + id + "\"}";
  }

  /** A body of {@link #MEDIA_TYPE}, from texts that need no escapes. */
  public static String body(int status, String title, String detail) {
    return "{\"title\":\"" + title + "\",\"status\":" + status + ",\"detail\":\"" + detail + "\"}";
  }
}
