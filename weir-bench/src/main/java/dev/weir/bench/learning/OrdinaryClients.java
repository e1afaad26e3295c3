package dev.weir.bench.learning;

import java.util.function.DoubleUnaryOperator;

/** A shop's ordinary callers, with the ones that are easy to mistake for abusers. */
final class OrdinaryClients {
  static final double DAY = 86_400;

  /** What one visit asks for, on average. */
  static final double REQUESTS_A_VISIT = 24;

  static final String PARTNERS = "203.0.113.0/24";

  private static final double STEP = 60;
  private static final double BEHIND_SHARED_ADDRESSES = 0.25;
  private static final double APPS = 0.1;
  private static final double[] PARTNER_GAPS = {1, 2, 5, 10};

  private final TrafficRecorder stage;

  OrdinaryClients(TrafficRecorder stage) {
    this.stage = stage;
  }

  /** Visits begin at random, at the rate a second that {@code demand} gives for each time. */
  void play(DoubleUnaryOperator demand, int days) {
    for (double from = 0; from < days * DAY; from += STEP) {
      double rate = demand.applyAsDouble(from);
      for (double at = from + stage.gap(rate); at < from + STEP; at += stage.gap(rate)) {
        if (stage.chance(APPS)) {
          app(at, address());
        } else {
          browse(at, address());
        }
      }
    }
    for (double gap : PARTNER_GAPS) {
      partner(gap, days);
    }
    String exporter = "203.0.113.100";
    for (int day = 0; day < days; day++) {
      double start = day * DAY + stage.between(0.3, 0.9) * DAY;
      sale(start, demand.applyAsDouble(start));
      export(day * DAY + 3 * 3600, exporter);
    }
  }

  private String address() {
    return stage.chance(BEHIND_SHARED_ADDRESSES) ? stage.sharedAddress() : stage.newAddress();
  }

  private void browse(double start, String address) {
    double at = start;
    double patience = stage.around(12, 1.8);
    get(at, address, "/");
    get(at + 0.1, address, "/api/session");
    for (double pages = stage.around(6, 2.6); pages >= 1; pages--) {
      at += stage.around(patience, 2.2);
      double choice = stage.random.nextDouble();
      if (choice < 0.5) {
        product(at, address, stage.product());
      } else if (choice < 0.7) {
        get(at, address, "/categories/" + stage.random.nextInt(40));
      } else if (choice < 0.85) {
        at = search(at, address);
      } else if (choice < 0.95) {
        stage.ordinary(at, address, "POST", "/cart", 200);
        get(at + 0.2, address, "/cart");
      } else {
        at = logIn(at, address);
      }
    }
  }

  private void product(double at, String address, int id) {
    boolean gone = stage.chance(0.03);
    stage.ordinary(at, address, "GET", "/products/" + id, gone ? 404 : 200);
    if (!gone) {
      get(at + stage.between(0.05, 0.3), address, "/api/stock/" + id);
      get(at + stage.between(0.05, 0.3), address, "/api/products/" + id + "/reviews");
    }
  }

  /** A request for each key that is typed. */
  private double search(double start, String address) {
    double at = start;
    for (int keys = 2 + stage.random.nextInt(8); keys > 0; keys--) {
      at += stage.around(0.3, 1.6);
      get(at, address, "/search");
    }
    return at;
  }

  private double logIn(double start, String address) {
    double at = start;
    double forgetful = stage.chance(0.1) ? 0.8 : 0.1;
    while (stage.chance(forgetful)) {
      stage.ordinary(at, address, "POST", "/login", 401);
      at += stage.around(8, 1.5);
    }
    stage.ordinary(at, address, "POST", "/login", 200);
    return at;
  }

  /** An app that is left open polls by a timer. */
  private void app(double start, String address) {
    get(start, address, "/api/session");
    double end = start + stage.around(400, 2.5);
    for (double at = start + 1; at < end; at += 15 + stage.between(0, 0.2)) {
      get(at, address, "/api/notifications");
    }
  }

  private void partner(double gap, int days) {
    String address = "203.0.113." + (int) gap;
    for (double at = stage.between(0, gap);
        at < days * DAY;
        at += gap * stage.between(0.95, 1.05)) {
      if (gap > 1 || at % DAY < DAY / 4) {
        get(at, address, "/api/stock/" + stage.random.nextInt(TrafficRecorder.PRODUCTS));
      }
    }
  }

  /** A partner's nightly job, which looks just like a scraper. */
  private void export(double start, String address) {
    for (int order = 0; order < 150; order++) {
      get(start + 2 * order, address, "/api/orders/" + order);
    }
  }

  /** Several times the usual visits, and many of them reload one product until it can be bought. */
  private void sale(double start, double usual) {
    double rate = Math.max(usual, 0.05) * stage.between(3, 6);
    double end = start + stage.between(1200, 3600);
    int wanted = stage.product();
    for (double at = start; at < end; at += stage.gap(rate)) {
      String address = address();
      double next = at;
      if (stage.chance(0.5)) {
        product(at, address, wanted);
        for (double reloads = stage.around(6, 2.2); reloads >= 1; reloads--) {
          next += stage.around(5, 1.8);
          get(next, address, "/products/" + wanted);
        }
        stage.ordinary(next + 2, address, "POST", "/cart", stage.chance(0.5) ? 409 : 200);
      }
      if (next == at || stage.chance(0.5)) {
        browse(next + 5, address);
      }
    }
  }

  private void get(double at, String address, String path) {
    stage.ordinary(at, address, "GET", path, 200);
  }
}
