package dev.weir.log;

/** Why a line was not judged. */
public enum Skip {
  NOT_A_LOG_LINE("not in the common or combined log format"),
  BAD_JSON("it starts like JSON but is not one whole object"),
  OTHER_JSON("it is JSON, but not in an access log format that Weir knows"),
  BAD_MEMBER("its time, address, method, path or status is missing or unreadable"),
  DECORATED("it holds colour codes or no-break spaces, as text copied from a screen may"),
  TOO_LONG("longer than " + Lines.MAX_LENGTH / 1024 + " KiB"),
  NO_ADDRESS("it does not start with the caller's address"),
  BAD_TIME("its time is not like 29/Jan/2025:00:00:13 +0000"),
  CUT_SHORT("it is cut short"),
  NO_STATUS("no status follows the request"),
  NO_REQUEST("it holds no HTTP request"),
  BAD_TARGET("Weir would answer its target with 400, before any route or limit"),
  NO_FIELD("it lacks a field that the policy reads and other lines have"),
  LATE("too far out of time order");

  private final String cause;

  Skip(String cause) {
    this.cause = cause;
  }

  public String cause() {
    return cause;
  }
}
