package dev.weir.behaviour;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;

/** Three hours of generated shoppers, to which a test adds its own callers. */
final class Town {
  static final int HOUR = 3600;

  private static final String[] PAGES = {"/", "/products/", "/reviews/", "/search", "/cart"};

  private final Random random = new Random(7);
  private final List<ObservedRequest> sightings = new ArrayList<>();

  Town() {
    for (int i = 0; i < 900; i++) {
      shop("shopper-" + i, 12.0 * i);
    }
  }

  void shop(String client, double start) {
    double at = start;
    for (double pages = 15 * Math.pow(2, random.nextGaussian()); pages > 0; pages--) {
      String page = PAGES[random.nextInt(PAGES.length)];
      String path = page.length() > 1 && page.endsWith("/") ? page + random.nextInt(500) : page;
      add(client, at, "GET", path, random.nextInt(40) == 0 ? 404 : 200);
      at += gap(6);
    }
  }

  /** Requests at random, this far apart on average. */
  Town poisson(String client, double from, double to, double gap, String request, int status) {
    for (double at = from; at < to; at += gap(gap)) {
      add(client, at, request.split(" ")[0], request.split(" ")[1], status);
    }
    return this;
  }

  Town timer(String client, double from, double to, double gap, IntFunction<String> path) {
    for (int i = 0; from + i * gap < to; i++) {
      add(client, from + i * gap, "GET", path.apply(i), 200);
    }
    return this;
  }

  private double gap(double mean) {
    return -mean * Math.log(1 - random.nextDouble());
  }

  private void add(String client, double at, String method, String path, int status) {
    sightings.add(
        new ObservedRequest(client, 1_700_000_000_000L + (long) (at * 1000), method, path, status));
  }

  List<ObservedRequest> inOrder() {
    sightings.sort(Comparator.comparingLong(ObservedRequest::epochMillis));
    return sightings;
  }
}
