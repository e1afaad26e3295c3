package dev.weir.bench.soak;

import dev.weir.bench.soak.Plan.Act;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Opens one connection after another, and behaves on each as its seed says. */
final class Caller {
  private static final Route[] ROUTES = Route.values();
  private static final Act[] ACTS = Act.values();

  private final Site site;
  private final Ledger ledger;
  private final String name;
  private final Random random;
  private int calls;
  private Gateway gateway;
  private String protocol;
  private boolean http2;

  Caller(Site site, String name, long seed) {
    this.site = site;
    this.ledger = site.ledger;
    this.name = name;
    this.random = new Random(seed);
  }

  void visit() throws InterruptedException {
    gateway = site.gateways.get(random.nextInt(site.gateways.size()));
    http2 = oneIn(3);
    boolean tls = oneIn(3);
    protocol = (http2 ? "HTTP/2" : "HTTP/1.1") + (tls ? " over TLS" : "");
    Wire connection = site.connect(gateway, tls, http2);
    for (int rounds = random.nextInt(6); rounds > 0; rounds--) {
      if (!round(connection)) {
        connection.close();
        return;
      }
      Thread.sleep(random.nextInt(400));
    }
    if (connection.hasUnreadAnswer()) {
      ledger.fail(Check.ANSWERS, name + " got an answer too many after call " + calls);
    }
    if (!http2 && oneIn(4)) {
      talk(connection);
    } else if (!oneIn(4)) {
      hangUp(connection, http2 ? connection.stream() : connection);
      return;
    }
    leave(connection, "between requests");
  }

  /** Sends requests together, pipelined or as streams. Says whether the connection can go on. */
  private boolean round(Wire connection) throws InterruptedException {
    Route crowd = oneIn(2) ? route() : null;
    boolean flood = oneIn(12);
    if (flood) {
      crowd = oneIn(2) ? Route.FLOOD : Route.LEASED;
    }
    int size = flood ? 30 : oneIn(2) ? 1 : 2 + random.nextInt(4);
    List<Call> sent = new ArrayList<>();
    List<Wire> wires = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      Call call = flood ? call(crowd, Plan.ORDINARY, 0) : call(crowd == null ? route() : crowd);
      ledger.count("Requests", protocol + (i > 0 && !http2 ? ", pipelined" : ""));
      Wire wire = http2 ? connection.stream() : connection;
      call.send(wire, 4, oneIn(10) ? 60 : 0);
      sent.add(call);
      wires.add(wire);
    }
    if (http2 && oneIn(2)) {
      Wire stream = connection.stream();
      hangUp(stream, stream);
    }
    for (int i = 0; i < size; i++) {
      sent.get(i).setting = protocol + " to " + gateway + ", before " + sent.subList(i + 1, size);
      HttpResponse answer = sent.get(i).receive(wires.get(i), !flood && oneIn(10) ? 60 : 0);
      if (http2) {
        wires.get(i).close();
      } else if (answer == null || !HttpUtil.isKeepAlive(answer)) {
        return false;
      }
    }
    return true;
  }

  /** Starts a request on {@code wire}, and at some stage lets go of {@code whole}. */
  private void hangUp(Wire whole, Wire wire) throws InterruptedException {
    int stage = random.nextInt(http2 ? 1 : 0, 5);
    if (stage == 0) {
      wire.writeRaw("GET /plain/1 HTTP/1.1\r\nHost: soak.example\r\nX-Ke");
      Thread.sleep(random.nextInt(30));
      leave(whole, "in the head");
    } else if (stage == 1) {
      call(route(), plan(), 20 + size()).send(wire, random.nextInt(4), 0);
      Thread.sleep(random.nextInt(30));
      leave(whole, "in the upload");
    } else if (stage < 4) {
      for (int behind = http2 ? 0 : random.nextInt(2); behind >= 0; behind--) {
        call(route()).send(wire, 4, 0);
      }
      Thread.sleep(stage == 2 ? random.nextInt(3) : random.nextInt(150));
      leave(whole, stage == 2 ? "at once" : "while waiting");
    } else {
      Plan large = oneIn(2) ? new Plan(Act.EVENTS, 200, 0) : new Plan(Act.ANSWER, 1_000_000, 0);
      Route route = route();
      call(route, large, upload(route)).send(wire, 4, 0);
      wire.next();
      leave(whole, "in the answer");
    }
  }

  private void leave(Wire wire, String stage) {
    ledger.count("Hang-ups", stage);
    if (oneIn(60)) {
      ledger.count("Hang-ups", "of these, by falling silent");
      wire.abandon();
    } else if (oneIn(2)) {
      wire.reset();
    } else {
      wire.close();
    }
  }

  /** Opens a WebSocket, whose frames the backend sends back. */
  private void talk(Wire wire) throws InterruptedException {
    Call call = call(oneIn(2) ? Route.PLAIN : Route.PASSING, Plan.ORDINARY, 0);
    call.head
        .headers()
        .set("connection", "upgrade")
        .set("upgrade", "websocket")
        .set("sec-websocket-version", "13")
        .set("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA==");
    ledger.count("Requests", "WebSocket");
    call.send(wire, 4, 0);
    HttpResponse answer = call.receive(wire, 0);
    if (answer == null || answer.status().code() != 101) {
      return;
    }
    for (int turns = random.nextInt(5); turns >= 0; turns--) {
      String payload = "%-100s".formatted(name + calls + "." + turns);
      String frames = ("\u0081\u00e4\0\0\0\0" + payload).repeat(1 + size() / 100);
      wire.writeRaw(frames);
      if (turns == 0) {
        return;
      }
      Thread.sleep(random.nextInt(100));
      StringBuilder echo = new StringBuilder();
      while (echo.length() < frames.length()) {
        Object next = wire.next();
        if (next == Wire.Mark.END) {
          continue;
        }
        if (!(next instanceof String piece)) {
          call.broken(next, echo.length() + " of a WebSocket's " + frames.length() + " bytes");
          return;
        }
        echo.append(piece);
      }
      ledger.count("Answers", "WebSocket echoes");
      if (!frames.contentEquals(echo)) {
        call.fail("got other frames back than it sent");
      }
    }
  }

  private Call call(Route route) {
    boolean held = route == Route.SLOTS || route == Route.NARROW;
    return call(route, held && !oneIn(4) ? new Plan(Act.ANSWER, 10, 150) : plan(), upload(route));
  }

  private Call call(Route route, Plan plan, int upload) {
    String id = name + (http2 ? "-h2-" : "-h1-") + ++calls;
    Call call = new Call(ledger, id, ledger.key(route, gateway.number), plan, upload);
    call.head.headers().set("x-forwarded-for", address(route));
    if (upload > 0 && oneIn(10)) {
      call.head.headers().set("expect", "100-continue");
    }
    if (plan.act() == Act.EVENTS) {
      ledger.count("Requests", "of these, server-sent events");
    }
    return call;
  }

  /** One address does nothing but look for pages that are not there. */
  private String address(Route route) {
    return switch (route) {
      case UNROUTED -> "203.0.113.9";
      case FLOOD -> "2001:db8:%x:%x::1".formatted(random.nextInt(65_536), random.nextInt(65_536));
      default -> "198.51.100." + random.nextInt(250);
    };
  }

  private Route route() {
    if (oneIn(5)) {
      return oneIn(2) ? Route.ORDERS : Route.CACHED;
    }
    return ROUTES[random.nextInt(ROUTES.length)];
  }

  private int upload(Route route) {
    boolean writes = route == Route.LOGIN || route == Route.ORDERS || oneIn(4);
    return !writes ? 0 : oneIn(150) ? 2_200_000 + random.nextInt(2) : 20 + size();
  }

  private Plan plan() {
    Act act = oneIn(3) ? ACTS[random.nextInt(ACTS.length)] : Act.ANSWER;
    if (act == Act.STAY_SILENT && !oneIn(6)) {
      act = Act.EVENTS;
    }
    return new Plan(act, size(), oneIn(3) ? random.nextInt(120) : 0);
  }

  private int size() {
    return random.nextInt(oneIn(25) ? 600_000 : oneIn(6) ? 40_000 : 500);
  }

  private boolean oneIn(int chances) {
    return random.nextInt(chances) == 0;
  }
}
