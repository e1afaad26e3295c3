package dev.weir.gateway.telemetry;

import dev.weir.engine.admission.RequestContext;
import dev.weir.engine.admission.Ticket;
import dev.weir.gateway.http.RequestHead;
import dev.weir.identity.LimitKeyInputs;
import dev.weir.identity.LogSafeLimitKeys;
import dev.weir.limit.KeyHashSeed;
import dev.weir.policy.AccessPolicy;
import dev.weir.policy.Policy;
import dev.weir.policy.RequestAttribute;
import dev.weir.policy.TelemetrySettings;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A line for each request, under one policy. Of the query and the headers it writes only the user
 * agent, what the policy says to keep, and the hashes that a replay needs to tell clients apart.
 */
final class AccessLog {
  private static final int MAX_VALUE_CHARS = 1024;

  private static final AsciiString TIME = JsonLineBuilder.name("time");
  private static final AsciiString IP = JsonLineBuilder.name("ip");
  private static final AsciiString METHOD = JsonLineBuilder.name("method");
  private static final AsciiString HOST = JsonLineBuilder.name("host");
  private static final AsciiString PATH = JsonLineBuilder.name("path");
  private static final AsciiString STATUS = JsonLineBuilder.name("status");
  private static final AsciiString DURATION = JsonLineBuilder.name("duration_ms");
  private static final AsciiString OUTCOME = JsonLineBuilder.name("outcome");
  private static final AsciiString ROUTE = JsonLineBuilder.name("route");
  private static final AsciiString FALLBACK = JsonLineBuilder.name("fallback");
  private static final AsciiString OVER = JsonLineBuilder.name("over");
  private static final AsciiString USER_AGENT = JsonLineBuilder.name("user_agent");
  private static final AsciiString REQUEST_ID = JsonLineBuilder.name("request_id");
  private static final AsciiString TRACE_ID = JsonLineBuilder.name("trace_id");
  private static final AsciiString CLIENT = JsonLineBuilder.name("client");
  private static final AsciiString PLAN = JsonLineBuilder.name("plan");
  private static final AsciiString KEYS = JsonLineBuilder.name("keys");
  private static final AsciiString KEPT = JsonLineBuilder.name("kept");
  private static final AsciiString SEED = JsonLineBuilder.name("seed");

  private record LoggedAttribute(AsciiString name, RequestAttribute source) {}

  final AsyncLogWriter spool;

  /** One for each loop. */
  private final JsonLineBuilder[] lines;

  private final LogSafeLimitKeys keys;
  private final AsciiString[] keyNames;
  private final String seedId;
  private final List<LoggedAttribute> kept;
  private final boolean namesClients;
  private final boolean readsPlans;
  private final boolean needsToken;

  AccessLog(
      Policy policy,
      TelemetrySettings.AccessLogSettings settings,
      KeyHashSeed seed,
      AsyncLogWriter spool,
      int loops) {
    this.spool = spool;
    lines = Stream.generate(JsonLineBuilder::new).limit(loops).toArray(JsonLineBuilder[]::new);
    keys = new LogSafeLimitKeys(policy, seed);
    keyNames = keys.names().stream().map(JsonLineBuilder::name).toArray(AsciiString[]::new);
    seedId = keys.seedId();
    kept =
        settings.keep().stream()
            .map(s -> new LoggedAttribute(JsonLineBuilder.name(s.fieldName()), s))
            .toList();
    namesClients =
        !policy.clients().from().isEmpty()
            || policy.accessPolicies().stream().anyMatch(AccessPolicy::namesUsers);
    readsPlans = policy.clients().plan() != null;
    needsToken = LogSafeLimitKeys.needsToken(policy.clients());
  }

  void write(CompletedRequest served) {
    RequestHead request = served.request();
    Ticket ticket = served.ticket();
    boolean direct = ticket.context().address().equals(request.peer());
    JsonLineBuilder line = lines[served.loop().index()].start();
    line.member(TIME).time(served.loop().epochMillisAt(served.startedAt()));
    line.member(IP).text(direct ? request.from().text() : ticket.context().address().toString());
    line.member(METHOD).sent(capped(request.method()));
    line.member(HOST).sent(capped(request.host()));
    line.member(PATH).sent(path(request.target()));
    addOutcome(line, served);
    line.member(USER_AGENT).sent(capped(request.headers().get(HttpHeaderNames.USER_AGENT)));
    line.member(REQUEST_ID).sent(served.id());
    String traceId = served.traceId();
    if (traceId != null) {
      line.member(TRACE_ID).text(traceId);
    }
    LimitKeyInputs context = ticket.context().keyInputs();
    if (context != null) {
      addKeys(line, ticket.context());
      addKept(line, context);
    }
    spool.add(line.end());
  }

  private static void addOutcome(JsonLineBuilder line, CompletedRequest served) {
    line.member(STATUS).number(served.status());
    line.member(DURATION).thousandths(Math.max(0, served.loop().now() - served.startedAt()) / 1000);
    line.member(OUTCOME).text(served.outcome().label());
    line.member(ROUTE).text(served.ticket().route() == null ? null : served.routeName());
    if (served.fallback() != null) {
      line.member(FALLBACK).text(served.fallback().label());
    }
    line.member(OVER).open('[');
    if (served.ticket().decision().isDecided()) {
      served.ticket().decision().forEachViolatedLimit(limit -> line.text(limit.limit().fullName()));
    }
    line.close(']');
  }

  /** A client that a token might have named is left out where no token was read. */
  private void addKeys(JsonLineBuilder line, RequestContext context) {
    boolean clientIsKnown = !needsToken || context.readsClaims();
    if (namesClients && clientIsKnown) {
      line.member(CLIENT).text(keys.client(context));
    }
    if (readsPlans && clientIsKnown) {
      line.member(PLAN).text(capped(context.client().plan()));
    }
    if (keyNames.length > 0) {
      line.member(KEYS).open('{');
      for (int i = 0; i < keyNames.length; i++) {
        line.member(keyNames[i]).text(keys.key(i, context));
      }
      line.close('}');
    }
    if (namesClients || keyNames.length > 0) {
      line.member(SEED).text(seedId);
    }
  }

  private void addKept(JsonLineBuilder line, LimitKeyInputs context) {
    if (kept.isEmpty()) {
      return;
    }
    line.member(KEPT).open('{');
    for (LoggedAttribute field : kept) {
      String name = field.source.name();
      line.member(field.name).open('[');
      if (field.source.kind() == RequestAttribute.AttributeKind.QUERY) {
        context.target().query(name).forEach(value -> line.text(capped(value)));
      } else {
        context.request().header(name).forEachRemaining(value -> line.sent(capped(value)));
      }
      line.close(']');
    }
    line.close('}');
  }

  /** Without the query or any {@code ;parameters}, where servlets put session ids. */
  private static String path(String target) {
    int query = target.indexOf('?');
    String path = query < 0 ? target : target.substring(0, query);
    return path.indexOf(';') < 0 && path.indexOf('#') < 0
        ? path
        : path.replaceAll("(?s)#.*|;[^/]*", "");
  }

  private static @Nullable CharSequence capped(@Nullable CharSequence text) {
    return text == null || text.length() <= MAX_VALUE_CHARS
        ? text
        : text.subSequence(0, MAX_VALUE_CHARS);
  }
}
