package dev.weir.bench.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.weir.bench.soak.Ledger.Outages;
import dev.weir.bench.soak.Plan.Act;
import dev.weir.bench.soak.Wire.Mark;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.DefaultHttpContent;
import io.netty.handler.codec.http.DefaultHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import java.util.Set;

/** One request, and the judgement of its answer. */
final class Call {
  private static final Set<Integer> OWN_STATUSES = Set.of(404, 413, 429, 502, 503, 504);

  /** As in the policy. */
  private static final int MAX_BUFFER = 256 * 1024;

  final HttpRequest head;

  /** What else went on, for the report of a failure. */
  String setting = "";

  private final Ledger ledger;
  private final String id;
  private final Key key;
  private final Plan plan;
  private final String body;
  private final int backendOutages;

  /** A request with an {@code upload} of 0 bytes is a GET. */
  Call(Ledger ledger, String id, Key key, Plan plan, int upload) {
    this.ledger = ledger;
    this.id = id;
    this.key = key;
    this.plan = plan;
    backendOutages = ledger.deaths(key.route(), Outages::ended);
    body = upload == 0 ? "" : Bodies.json(id, key.toString(), upload);
    String path = key.route().path() + Math.floorMod(id.hashCode(), 40);
    head =
        upload == 0
            ? new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, path)
            : new DefaultHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.POST, path);
    head.headers()
        .set("host", "soak.example")
        .set("x-request-id", id)
        .set("x-key", key.route() == Route.FLOOD ? id : key.toString())
        .set("x-counted", key.toString())
        .set("x-plan", plan.toString())
        .set("x-sum", Bodies.sum(body));
    if (upload % 2 == 1) {
      head.headers().set("transfer-encoding", "chunked");
    } else if (upload > 0) {
      head.headers().set("content-length", body.length());
    }
  }

  /** Sends so many quarters of the body, with a pause before each. */
  void send(Wire wire, int quarters, int pauseMillis) throws InterruptedException {
    wire.write(head);
    if (body.isEmpty()) {
      return;
    }
    for (int i = 0; i < quarters; i++) {
      Thread.sleep(pauseMillis);
      String piece = body.substring(body.length() * i / 4, body.length() * (i + 1) / 4);
      wire.write(new DefaultHttpContent(Unpooled.wrappedBuffer(piece.getBytes(US_ASCII))));
    }
    if (quarters == 4) {
      wire.write(LastHttpContent.EMPTY_LAST_CONTENT);
    }
  }

  /** Reads and judges the answer, and gives its head, or null if there was no whole one. */
  HttpResponse receive(Wire wire, int pauseMillis) throws InterruptedException {
    Object next = wire.next();
    if (next instanceof HttpResponse interim && interim.status().code() == 100) {
      do {
        next = wire.next();
      } while (next instanceof String || next == Mark.END);
    }
    if (!(next instanceof HttpResponse answer)) {
      broken(next, "no answer");
      return null;
    }
    if (answer.status().code() == 101) {
      judge(101, answer.headers(), "");
      return answer;
    }
    StringBuilder text = new StringBuilder();
    int pauses = 0;
    while ((next = wire.next()) instanceof String piece) {
      text.append(piece);
      if (pauses++ < 8) {
        Thread.sleep(pauseMillis);
      }
    }
    if (next != Mark.END) {
      broken(next, answer.status().code() + " with " + text.length() + " bytes");
      return null;
    }
    judge(answer.status().code(), answer.headers(), text.toString());
    return answer;
  }

  /** Such a request gives up its slot at an upstream if its body is slow, and goes on without. */
  private boolean isStreamed() {
    return head.headers().contains("transfer-encoding") || body.length() > MAX_BUFFER;
  }

  /** A gateway may break an answer off only if its backend did. */
  void broken(Object end, String got) {
    boolean backendDied = ledger.deaths(key.route(), Outages::begun) > backendOutages;
    if (end == Mark.CLOSED && (plan.act() == Act.BREAK_OFF || backendDied)) {
      ledger.count("Answers", "broken off as the backend's was");
    } else {
      fail("got " + got + ", then " + end);
    }
  }

  void fail(String what) {
    ledger.fail(Check.ANSWERS, this + " " + what + ". " + setting);
  }

  @Override
  public String toString() {
    return "%s (%s, %d bytes up, %s)".formatted(id, head.uri(), body.length(), plan);
  }

  private void judge(int status, HttpHeaders headers, String text) {
    String fallback = headers.get("weir-fallback", "");
    ledger.count("Answers", fallback.isEmpty() ? "" + status : "fallback " + fallback);
    boolean right;
    if (status == 101) {
      right = id.equals(headers.get("x-echo"));
    } else if (headers.contains("x-echo")) {
      right =
          (fallback.equals("cache") || id.equals(headers.get("x-echo")))
              && head.uri().equals(headers.get("x-path"))
              && Bodies.sum(text).equals(headers.get("x-sum"));
      String[] stay = headers.get("x-stay").split(" ");
      if (key.route() != Route.NARROW || !isStreamed()) {
        ledger.stayed(key, Long.parseLong(stay[0]), Long.parseLong(stay[1]));
      }
    } else if (status == 202) {
      right = key.route() == Route.ORDERS;
      ledger.promised(id);
    } else if (fallback.equals("respond")) {
      right = key.route() == Route.CACHED && text.equals("spare");
    } else {
      right = OWN_STATUSES.contains(status) && text.contains("\"status\":" + status);
      if (status == 429) {
        ledger.refused(key);
      }
    }
    if (!right || !id.equals(headers.get("x-request-id", id))) {
      fail("got " + status + " " + headers + " " + text.substring(0, Math.min(200, text.length())));
    }
  }
}
