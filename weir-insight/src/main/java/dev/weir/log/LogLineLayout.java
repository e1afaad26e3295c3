package dev.weir.log;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A line as fixed text with variables between.
 *
 * @param escaped whether the variables' quotes and backslashes are escaped
 * @param opening the fixed text before the first variable
 */
record LogLineLayout(
    LogProducer server, boolean escaped, String opening, List<LayoutVariable> slots) {
  /** How to tell where a variable ends. */
  enum VariableEnd {
    /** At the first place where the fixed text follows. */
    WORD,
    /** The same, and it is digits, or a dash or nothing. */
    NUMBER,
    /** The same, but past any {@code ", "} or {@code " : "}. */
    LIST,
    /** {@code 29/Jan/2025:00:00:13 +0000}, whose space ends nothing. */
    LOCAL_TIME,
    /** {@code 2025-01-29T00:00:13+00:00}. */
    ISO_TIME,
    /** The first place where the rest of the line fits, for the client may send anything. */
    TEXT,
    /** A request line, whose spaces end nothing. */
    REQUEST,
    /** Before a slash, which belongs to the next variable. */
    BEFORE_PATH,
    /** Before a question mark, or where the next variables end if the target has none. */
    BEFORE_QUERY,
    /** A question mark or nothing. */
    QUESTION_MARK
  }

  /**
   * A variable, and the fixed text that follows it.
   *
   * @param kept the {@code Source.fieldName} of the header or cookie that it holds, if it has no
   *     role
   */
  record LayoutVariable(
      @Nullable LogFieldRole role, @Nullable String kept, VariableEnd extent, String then) {}

  /** Up to {@code request_creation_time}. AWS adds fields at the end from time to time. */
  static final LogLineLayout ALB =
      new LogLineLayout(
          LogProducer.ALB,
          true,
          "",
          List.of(
              word(" "), // type
              word(LogFieldRole.END, " "),
              word(" "), // elb
              word(LogFieldRole.ADDRESS_AND_PORT, " "),
              word(" "), // target:port
              word(" "), // request_processing_time
              word(" "), // target_processing_time
              word(" "), // response_processing_time
              number(LogFieldRole.STATUS, " "),
              word(" \""), // target_status_code, received_bytes, sent_bytes
              word(LogFieldRole.REQUEST, "\" \""),
              text(LogFieldRole.USER_AGENT, "\" "),
              word(" \""), // ssl_cipher, ssl_protocol, target_group_arn
              word("\" \""), // trace_id
              word("\" \""), // domain_name
              word("\" "), // chosen_cert_arn
              number(null, " "), // matched_rule_priority
              word(LogFieldRole.START, " "),
              word("")));

  static final LogLineLayout ENVOY =
      new LogLineLayout(
          LogProducer.ENVOY,
          false,
          "[",
          List.of(
              word(LogFieldRole.START, "] \""),
              text(LogFieldRole.REQUEST, "\" "),
              number(LogFieldRole.STATUS, " "),
              word(" "), // RESPONSE_FLAGS
              number(null, " "), // BYTES_RECEIVED
              number(null, " "), // BYTES_SENT
              number(LogFieldRole.DURATION, " "),
              number(null, " \""), // X-ENVOY-UPSTREAM-SERVICE-TIME
              word(LogFieldRole.FORWARDED_FOR, "\" \""),
              word(LogFieldRole.USER_AGENT, "\" \""),
              word("\" \""), // X-REQUEST-ID
              word(LogFieldRole.HOST, "\" \""),
              word("\""))); // UPSTREAM_HOST

  static final LogLineLayout ISTIO =
      new LogLineLayout(
          LogProducer.ENVOY,
          false,
          "[",
          List.of(
              word(LogFieldRole.START, "] \""),
              text(LogFieldRole.REQUEST, "\" "),
              number(LogFieldRole.STATUS, " "),
              word(" \""), // RESPONSE_FLAGS, RESPONSE_CODE_DETAILS, CONNECTION_TERMINATION_DETAILS
              word("\" "), // UPSTREAM_TRANSPORT_FAILURE_REASON
              number(null, " "), // BYTES_RECEIVED
              number(null, " "), // BYTES_SENT
              number(LogFieldRole.DURATION, " "),
              number(null, " \""), // X-ENVOY-UPSTREAM-SERVICE-TIME
              word(LogFieldRole.FORWARDED_FOR, "\" \""),
              word(LogFieldRole.USER_AGENT, "\" \""),
              word("\" \""), // X-REQUEST-ID
              word(LogFieldRole.HOST, "\" \""),
              word("\" "), // UPSTREAM_HOST
              word(" "), // UPSTREAM_CLUSTER
              word(" "), // UPSTREAM_LOCAL_ADDRESS
              word(" "), // DOWNSTREAM_LOCAL_ADDRESS
              word(LogFieldRole.ADDRESS, " "),
              word("")));

  private static LayoutVariable word(String then) {
    return new LayoutVariable(null, null, VariableEnd.WORD, then);
  }

  private static LayoutVariable word(LogFieldRole role, String then) {
    return new LayoutVariable(role, null, VariableEnd.WORD, then);
  }

  private static LayoutVariable text(LogFieldRole role, String then) {
    return new LayoutVariable(role, null, VariableEnd.TEXT, then);
  }

  private static LayoutVariable number(@Nullable LogFieldRole role, String then) {
    return new LayoutVariable(role, null, VariableEnd.NUMBER, then);
  }
}
