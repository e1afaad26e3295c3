package dev.weir.suggest;

import java.util.Random;
import java.util.UUID;

/** Four generated hours of a shop's REST API, with customers and three kinds of abuse. */
final class Shop {
  static final String GUESSER = "203.0.113.1";
  static final String SCRAPER = "203.0.113.2";
  static final String SCANNER = "203.0.113.3";

  private static final int SECONDS = 4 * 3600;

  private final Log log = new Log();
  private final Random random;

  private Shop(long seed) {
    random = new Random(seed);
  }

  static Log log(long seed, int customers) {
    Shop shop = new Shop(seed);
    for (int i = 0; i < customers; i++) {
      shop.visit(Log.address(i));
    }
    shop.abuse();
    return shop.log;
  }

  /** Both the length of a visit and its pace have a long tail. */
  private void visit(String client) {
    double time = random.nextDouble() * SECONDS;
    double pause = 8 * StrictMath.exp(0.7 * random.nextGaussian());
    for (int i = random.nextInt(8); i > 0; i--) {
      log.add(client, time, "GET /assets/" + word(40) + (i % 2 == 0 ? ".js" : ".css"), 200);
    }
    while (random.nextInt(6) == 0) {
      log.add(client, time += 6, "POST /api/v1/login", 401);
    }
    log.add(client, time += 6, "POST /api/v1/login", 200);
    for (long i = Math.round(10 * StrictMath.exp(0.9 * random.nextGaussian())); i > 0; i--) {
      time -= pause * StrictMath.log(1 - random.nextDouble());
      log.add(client, time, request(), random.nextInt(50) == 0 ? 404 : 200);
    }
  }

  private String request() {
    return switch (random.nextInt(12)) {
      case 0, 1 -> "GET /api/v1/products?page=" + random.nextInt(9);
      case 2, 3, 4 -> "GET /api/v1/products/" + word(2000) + "-" + word(9);
      case 5 -> "GET /api/v1/users/" + word(300);
      case 6 -> "GET /api/v1/users/me";
      case 7 -> "GET /api/v1/users/" + word(300) + "/reviews";
      case 8 -> "GET /api/v1/orders/" + new UUID(random.nextLong(), random.nextLong());
      case 9 -> "GET /api/v1/categories/" + random.nextInt(30) + "/products";
      case 10 -> "GET /API/v1//search/?q=" + word(500);
      default -> random.nextBoolean() ? "POST /api/v1/orders" : "GET /api/v1/orders";
    };
  }

  /** One of so many words, the first ones far more often. */
  private String word(int words) {
    return name((int) StrictMath.pow(words, random.nextDouble()));
  }

  static String name(int number) {
    StringBuilder word = new StringBuilder();
    for (int rest = number + 20; rest > 0; rest /= 10) {
      word.append("klmnprstvz".charAt(rest % 10)).append("aiou".charAt(rest % 4));
    }
    return word.toString();
  }

  private void abuse() {
    double start = random.nextDouble() * SECONDS / 2;
    for (int i = 0; i < 1500; i++) {
      log.add(GUESSER, start + 0.7 * i, "POST /api/v1/login", 401);
      log.add(SCRAPER, start + 900 + 0.1 * i, "GET /api/v1/products/" + name(i) + "-ka", 200);
    }
    for (int i = 0; i < 300; i++) {
      log.add(SCANNER, start + 0.1 * i, "GET /" + name(i % 30) + "/setup.php", 404);
    }
  }
}
