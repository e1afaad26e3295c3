package dev.weir.gateway.telemetry;

import dev.weir.caller.KeyFacts;
import dev.weir.caller.KeyRecorder;
import dev.weir.caller.KeySeed;
import dev.weir.engine.RoutePlan;
import dev.weir.engine.Ticket;
import dev.weir.gateway.stream.RequestHead;
import dev.weir.policy.Observing;
import dev.weir.policy.Policy;
import dev.weir.policy.Source;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.util.AsciiString;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A line for each request, under one policy. Of the query and the headers it writes only the user
 * agent, what the policy says to keep, and the hashes that a replay needs to tell callers apart.
 */
final class AccessLog {
  private static final int MAX_VALUE_CHARS = 1024;

  private static final AsciiString TIME = JsonLine.name("time");
  private static final AsciiString IP = JsonLine.name("ip");
  private static final AsciiString METHOD = JsonLine.name("method");
  private static final AsciiString HOST = JsonLine.name("host");
  private static final AsciiString PATH = JsonLine.name("path");
  private static final AsciiString STATUS = JsonLine.name("status");
  private static final AsciiString DURATION = JsonLine.name("duration_ms");
  private static final AsciiString OUTCOME = JsonLine.name("outcome");
  private static final AsciiString ROUTE = JsonLine.name("route");
  private static final AsciiString FALLBACK = JsonLine.name("fallback");
  private static final AsciiString OVER = JsonLine.name("over");
  private static final AsciiString USER_AGENT = JsonLine.name("user_agent");
  private static final AsciiString REQUEST_ID = JsonLine.name("request_id");
  private static final AsciiString TRACE_ID = JsonLine.name("trace_id");
  private static final AsciiString CLIENT = JsonLine.name("client");
  private static final AsciiString PLAN = JsonLine.name("plan");
  private static final AsciiString KEYS = JsonLine.name("keys");
  private static final AsciiString KEPT = JsonLine.name("kept");
  private static final AsciiString SEED = JsonLine.name("seed");

  private record Kept(AsciiString name, Source source) {}

  final Spool spool;

  /** One for each loop. */
  private final JsonLine[] lines;

  private final KeyRecorder keys;
  private final AsciiString[] keyNames;
  private final String seedId;
  private final List<Kept> kept;
  private final boolean namesClients;
  private final boolean readsPlans;
  private final boolean needsToken;

  AccessLog(Policy policy, Observing.AccessLog settings, KeySeed seed, Spool spool, int loops) {
    this.spool = spool;
    lines = Stream.generate(JsonLine::new).limit(loops).toArray(JsonLine[]::new);
    keys = new KeyRecorder(policy, seed);
    keyNames = keys.names().stream().map(JsonLine::name).toArray(AsciiString[]::new);
    seedId = keys.seedId();
    kept = settings.keep().stream().map(s -> new Kept(JsonLine.name(s.fieldName()), s)).toList();
    namesClients = !policy.clients().from().isEmpty();
    readsPlans = policy.clients().plan() != null;
    needsToken = KeyRecorder.needsToken(policy.clients());
  }

  void write(Served served) {
    RequestHead request = served.request();
    Ticket ticket = served.ticket();
    boolean direct = ticket.caller().equals(request.peer());
    JsonLine line = lines[served.loop().index()].start();
    line.member(TIME).time(served.loop().epochMillisAt(served.startedAt()));
    line.member(IP).text(direct ? request.from().text() : ticket.caller().toString());
    line.member(METHOD).sent(capped(request.method()));
    line.member(HOST).sent(capped(request.host()));
    line.member(PATH).sent(path(request.target()));
    addEnding(line, served);
    line.member(USER_AGENT).sent(capped(request.headers().get(HttpHeaderNames.USER_AGENT)));
    line.member(REQUEST_ID).sent(served.id());
    String traceId = served.traceId();
    if (traceId != null) {
      line.member(TRACE_ID).text(traceId);
    }
    KeyFacts facts = ticket.keyFacts();
    if (facts != null) {
      addKeys(line, facts, ticket.route());
      addKept(line, facts);
    }
    spool.add(line.end());
  }

  private static void addEnding(JsonLine line, Served served) {
    line.member(STATUS).number(served.status());
    line.member(DURATION).thousandths(Math.max(0, served.loop().now() - served.startedAt()) / 1000);
    line.member(OUTCOME).text(served.ending().label());
    line.member(ROUTE).text(served.ticket().route() == null ? null : served.routeName());
    if (served.fallback() != null) {
      line.member(FALLBACK).text(served.fallback().label());
    }
    line.member(OVER).open('[');
    if (served.ticket().isJudged()) {
      served.ticket().forEachRefuser(limit -> line.text(limit.limit().fullName()));
    }
    line.close(']');
  }

  /** A client that a token might have named is left out where no token was read. */
  private void addKeys(JsonLine line, KeyFacts facts, @Nullable RoutePlan route) {
    boolean clientIsKnown = !needsToken || (route != null && route.readsClaims());
    if (namesClients && clientIsKnown) {
      line.member(CLIENT).text(keys.client(facts));
    }
    if (readsPlans && clientIsKnown) {
      line.member(PLAN).text(capped(facts.client().plan()));
    }
    if (keyNames.length > 0) {
      line.member(KEYS).open('{');
      for (int i = 0; i < keyNames.length; i++) {
        line.member(keyNames[i]).text(keys.key(i, facts));
      }
      line.close('}');
    }
    if (namesClients || keyNames.length > 0) {
      line.member(SEED).text(seedId);
    }
  }

  private void addKept(JsonLine line, KeyFacts facts) {
    if (kept.isEmpty()) {
      return;
    }
    line.member(KEPT).open('{');
    for (Kept field : kept) {
      String name = field.source.name();
      line.member(field.name).open('[');
      if (field.source.kind() == Source.Kind.QUERY) {
        facts.target().query(name).forEach(value -> line.text(capped(value)));
      } else {
        facts.request().header(name).forEachRemaining(value -> line.sent(capped(value)));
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
