package dev.weir.bench.soak;

import io.netty.handler.codec.http.HttpResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The checks that need a gateway at rest. Each waits for its condition, not for a time. */
final class Audit {
  private static final Pattern USED = Pattern.compile("\"used\": ?(\\d+)");

  private final Site site;
  private final Ledger ledger;
  private final boolean sabotage;
  private final Map<Gateway, Long> descriptors = new HashMap<>();
  private int calls;

  /** Notes the descriptors that a gateway needs when it has served and has no connection left. */
  Audit(Site site, boolean sabotage) throws Exception {
    this.site = site;
    this.ledger = site.ledger;
    this.sabotage = sabotage;
    for (Gateway gateway : site.gateways) {
      gateway.collectGarbage();
      serves(gateway, Route.PLAIN);
      serves(gateway, Route.CACHED);
    }
    site.backends.values().forEach(Backend::kill);
    for (Gateway gateway : site.gateways) {
      await(Check.DESCRIPTORS, "pooled", () -> gateway.metric("weir_server_connections"));
      long least = Long.MAX_VALUE;
      for (int i = 0; i < 10; i++) {
        Thread.sleep(50);
        least = Math.min(least, gateway.descriptors());
      }
      descriptors.put(gateway, least);
    }
    site.backends.values().forEach(Backend::start);
  }

  /** Runs every check, stops the gateways, and gives a line about each. */
  List<String> finish() throws Exception {
    ledger.checkOverlaps();
    List<Gateway> alive = site.gateways.stream().filter(Gateway::isAlive).toList();
    // First, since a breaker takes a lost probe back by itself after a minute.
    for (Gateway gateway : alive) {
      probes(gateway);
    }
    await(Check.QUEUE, "promised writes have not arrived", ledger::undelivered);
    for (Gateway gateway : alive) {
      press(gateway);
      permits(gateway);
      gateway.collectGarbage();
      // A leak is reported when the next buffer is taken.
      serves(gateway, Route.PLAIN);
    }
    site.backends.values().forEach(Backend::kill);
    List<String> lines = new ArrayList<>();
    for (Gateway gateway : alive) {
      long before = descriptors.get(gateway);
      await(
          Check.DESCRIPTORS,
          "descriptors more than at the start in " + gateway,
          () -> gateway.descriptors() - before);
      lines.add(describe(gateway, before));
    }
    for (Gateway gateway : site.gateways) {
      if (!gateway.isAlive() || !gateway.stop()) {
        ledger.fail(Check.LOGS, gateway + " did not exit with 0 on SIGTERM");
      }
      readLog(gateway);
    }
    return lines;
  }

  private void probes(Gateway gateway) throws Exception {
    for (Route route : List.of(Route.CACHED, Route.ORDERS)) {
      String state = "weir_breaker_state{route=\"" + route.path().replace("/", "") + "\"}";
      await(
          Check.PERMITS,
          "is the state of the breaker of " + route + " in " + gateway,
          () -> serves(gateway, route) ? gateway.metric(state) : 1);
    }
  }

  /** Drives keys past their limits, which on a slow machine the traffic may not have done. */
  private void press(Gateway gateway) throws InterruptedException {
    for (Route route : List.of(Route.NODE, Route.STRICT)) {
      Key key = ledger.key(route, gateway.number);
      for (int i = 0; i < 12; i++) {
        serves(gateway, call(key, Plan.ORDINARY, 0));
      }
    }
  }

  private void permits(Gateway gateway) throws Exception {
    if (sabotage) {
      Call held = call(ledger.key(Route.PLAIN, gateway.number), Plan.ORDINARY, 1000);
      held.send(site.connect(gateway, false, false), 1, 0);
      serves(gateway, Route.PLAIN);
    }
    for (String limit : List.of("here", "fleet/open")) {
      await(Check.PERMITS, "slots of " + limit + " in " + gateway, () -> used(gateway, limit));
    }
    for (String gauge : List.of("server_in_flight", "concurrency_in_flight", "concurrency_wait")) {
      await(Check.PERMITS, gauge + " in " + gateway, () -> gateway.metric("weir_" + gauge));
    }
  }

  private static long used(Gateway gateway, String limit) {
    String answer = gateway.admin("/api/counters?limit=" + limit);
    Matcher used = USED.matcher(answer);
    return used.find() ? Long.parseLong(used.group(1)) : Long.MAX_VALUE;
  }

  private boolean serves(Gateway gateway, Route route) throws InterruptedException {
    return serves(gateway, call(ledger.key(route, gateway.number), Plan.ORDINARY, 0));
  }

  private boolean serves(Gateway gateway, Call call) throws InterruptedException {
    Wire wire = site.connect(gateway, true, false);
    call.send(wire, 4, 0);
    HttpResponse answer = call.receive(wire, 0);
    wire.close();
    return answer != null
        && answer.status().code() == 200
        && !answer.headers().contains("weir-fallback");
  }

  private Call call(Key key, Plan plan, int upload) {
    Call call = new Call(ledger, "audit-" + ++calls, key, plan, upload);
    call.head.headers().set("x-forwarded-for", "192.0.2.1");
    return call;
  }

  private String describe(Gateway gateway, long before) throws IOException {
    return ("%d good and %d bad reloads, %d breaker openings, %d retries, %d abuse flags, %d"
            + " decisions past the key cap; descriptors %d before and %d after; peak RSS %s")
        .formatted(
            gateway.metric("weir_policy_reloads_total{result=\"success\""),
            gateway.metric("weir_policy_reloads_total{result=\"failure\""),
            gateway.metric("weir_breaker_opened_total"),
            gateway.metric("weir_retries_total"),
            gateway.metric("weir_abuse_flags_total"),
            gateway.metric("weir_limit_overflow_total"),
            before,
            gateway.descriptors(),
            gateway.peakMemory());
  }

  private void readLog(Gateway gateway) throws IOException {
    String before = "";
    for (String line : gateway.log()) {
      if (line.contains("LEAK:") || line.contains("OutOfMemory") || line.contains("OutOfDirect")) {
        ledger.fail(Check.BUFFERS, gateway + " logged: " + line);
      } else if (line.startsWith("\tat ") && !before.startsWith("\t")) {
        ledger.fail(Check.LOGS, gateway + " logged a stack trace: " + before);
      }
      before = line;
    }
  }

  /** Fails unless what is {@code left} comes down to nothing. */
  private void await(Check check, String what, Callable<Long> left) throws Exception {
    long patience = sabotage ? 3 : 120;
    long start = ledger.seconds();
    for (long now = left.call(); now > 0; now = left.call()) {
      if (ledger.seconds() - start > patience) {
        ledger.fail(check, now + " " + what);
        return;
      }
      Thread.sleep(250);
    }
  }
}
