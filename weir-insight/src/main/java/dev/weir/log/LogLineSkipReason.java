package dev.weir.log;

/** Why a line was not judged. */
public enum LogLineSkipReason {
  NOT_A_LOG_LINE("not in a log format that Weir knows"),
  OTHER_FORMAT("it does not fit --log-format"),
  SERVER_MESSAGE("it is a message of the server's, not a line of its access log"),
  BAD_JSON("it starts like JSON but is not one whole object"),
  OTHER_JSON("it is JSON, but not in an access log format that Weir knows"),
  BAD_MEMBER("its time, address, method, path or status is missing or unreadable"),
  BAD_DURATION("its duration is unreadable"),
  UNKNOWN_UNIT("its duration is not in seconds; set Caddy's duration_format to seconds or string"),
  NO_CLIENT("it has neither the client's address nor an X-Forwarded-For that ends in one"),
  DECORATED("it holds colour codes or no-break spaces, as text copied from a screen may"),
  TOO_LONG("longer than " + LogLineReader.MAX_LENGTH / 1024 + " KiB"),
  NO_ADDRESS("it does not start with the client's address"),
  BAD_TIME("its time is not like 29/Jan/2025:00:00:13 +0000"),
  CUT_SHORT("it is cut short"),
  NO_STATUS("no status follows the request"),
  NO_REQUEST("it holds no HTTP request"),
  BAD_TARGET("Weir would reject its target with 400, before any route or limit"),
  NO_FIELD("it lacks a field that the policy reads and other lines have"),
  LATE("too far out of time order");

  private final String cause;

  LogLineSkipReason(String cause) {
    this.cause = cause;
  }

  public String cause() {
    return cause;
  }
}
