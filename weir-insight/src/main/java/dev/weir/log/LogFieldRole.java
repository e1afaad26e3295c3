package dev.weir.log;

/** What a part of a line can say of its request. */
enum LogFieldRole {
  START,
  END,
  DURATION,
  ADDRESS,
  /** With no brackets around an IPv6 address, so the last colon is the port's. */
  ADDRESS_AND_PORT,
  /** {@code GET /a?b HTTP/1.1} */
  REQUEST,
  METHOD,
  TARGET,
  /** As sent, less the query. */
  PATH,
  DECODED_PATH,
  QUERY,
  STATUS,
  HOST,
  REFERER,
  USER_AGENT,
  FORWARDED_FOR,
  /** An object with every header of the request. */
  HEADERS,
  LOGGER,
  OUTCOME,
  ROUTE,
  CLIENT,
  PLAN,
  KEYS,
  KEPT,
  SEED
}
