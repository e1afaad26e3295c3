package dev.weir.bench.learning;

/** Kinds of abuse written without sight of the detector, from crude to fairly stealthy. */
enum UnseenAttacks implements Attack {
  /** One or two addresses guess gift card numbers, and the shop says politely that most are bad. */
  GIFT_CARD_GUESSING {
    @Override
    public void play(TrafficRecorder stage, double start) {
      int bots = 1 + stage.random.nextInt(2);
      int guesses = requests(stage) / bots;
      double gap = stage.between(900, 3300) / guesses;
      int refusal = stage.chance(0.5) ? 200 : 422;
      for (int bot = 0; bot < bots; bot++) {
        String address = stage.newAddress();
        double at = start + stage.between(0, 30);
        for (int guess = 0; guess < guesses; guess++) {
          at += stage.around(gap, 1.3);
          int status = stage.chance(0.002) ? 200 : refusal;
          stage.abusive(at, address, "POST", "/api/gift-cards/balance", status);
        }
      }
    }
  },

  /** Resellers' bots watch the stock of a few scarce products and rush to buy each restock. */
  SCALPING {
    @Override
    public void play(TrafficRecorder stage, double start) {
      int[] wanted = new int[1 + stage.random.nextInt(4)];
      for (int i = 0; i < wanted.length; i++) {
        wanted[i] = stage.product();
      }
      int bots = 6 + stage.random.nextInt(25);
      int budget = requests(stage) / bots;
      double seconds = stage.between(1500, 3400);
      double restockEvery = stage.between(400, 1000);
      for (int bot = 0; bot < bots; bot++) {
        String address = stage.newAddress();
        int id = wanted[bot % wanted.length];
        double at = start + stage.between(0, 60);
        double restock = start + restockEvery;
        stage.abusive(at, address, "POST", "/login", 200);
        for (int made = 1; made < budget; made++) {
          at += seconds / budget * stage.between(0.7, 1.3);
          if (at < restock) {
            stage.abusive(at, address, "GET", "/api/stock/" + id, 200);
            continue;
          }
          restock += restockEvery;
          boolean won = stage.chance(0.4);
          stage.abusive(at, address, "POST", "/cart", won ? 200 : 409);
          if (won) {
            stage.abusive(at + stage.between(0.3, 1), address, "POST", "/checkout", 200);
            made++;
          }
        }
      }
    }
  },

  /** Proxies take turns to put something cheap in a cart and try a batch of stolen cards on it. */
  CARD_TESTING {
    @Override
    public void play(TrafficRecorder stage, double start) {
      int budget = requests(stage);
      double seconds = stage.between(1200, 3000);
      double batch = stage.between(15, 80);
      double gap = stage.between(2, 6);
      int cheap = 1 + stage.random.nextInt(TrafficRecorder.PRODUCTS - 1);
      for (int made = 0; made < budget; ) {
        String address = stage.newAddress();
        double at = start + stage.between(0, seconds);
        stage.abusive(at, address, "GET", "/products/" + cheap, 200);
        at += stage.around(1, 1.5);
        stage.abusive(at, address, "POST", "/cart", 200);
        int cards = (int) (batch * stage.between(0.5, 1.5));
        for (int card = 0; card < cards; card++) {
          at += stage.around(gap, 1.4);
          stage.abusive(at, address, "POST", "/checkout", stage.chance(0.06) ? 200 : 402);
        }
        made += 2 + cards;
      }
    }
  },

  /** A pool of home proxies, some on shared addresses, opens accounts to post fake reviews. */
  FAKE_REVIEWS {
    @Override
    public void play(TrafficRecorder stage, double start) {
      String[] pool = new String[60 + stage.random.nextInt(190)];
      for (int i = 0; i < pool.length; i++) {
        pool[i] = stage.chance(0.05) ? stage.sharedAddress() : stage.newAddress();
      }
      int[] praised =
          stage.random.ints(5 + stage.random.nextInt(25), 1, TrafficRecorder.PRODUCTS).toArray();
      int budget = requests(stage);
      double seconds = stage.between(2000, 3400);
      double pause = stage.between(3, 12);
      for (int made = 0; made < budget; ) {
        String address = pool[stage.random.nextInt(pool.length)];
        double at = start + stage.between(0, seconds);
        stage.abusive(at, address, "GET", "/api/session", 200);
        at += stage.around(pause, 1.6);
        boolean opened = stage.chance(0.9);
        stage.abusive(at, address, "POST", "/register", opened ? 201 : 409);
        made += 2;
        for (int reviews = opened ? 1 + stage.random.nextInt(3) : 0; reviews > 0; reviews--) {
          int id = praised[stage.random.nextInt(praised.length)];
          at += stage.around(pause, 1.6);
          stage.abusive(at, address, "GET", "/products/" + id, 200);
          at += stage.around(pause, 1.6);
          stage.abusive(at, address, "POST", "/api/products/" + id + "/reviews", 201);
          made += 2;
        }
      }
    }
  },

  /** Headless browsers on many addresses keep filling carts so that stock stays reserved. */
  CART_HOARDING {
    @Override
    public void play(TrafficRecorder stage, double start) {
      int[] held = new int[5 + stage.random.nextInt(20)];
      for (int i = 0; i < held.length; i++) {
        held[i] = stage.product();
      }
      int bots = 30 + stage.random.nextInt(70);
      int rounds = Math.round((requests(stage) / (float) bots - 2) / 5);
      double seconds = stage.between(2400, 3400);
      for (int bot = 0; bot < bots; bot++) {
        String address = stage.newAddress();
        double arrival = start + stage.between(0, 180);
        stage.abusive(arrival, address, "GET", "/", 200);
        stage.abusive(arrival + 0.1, address, "GET", "/api/session", 200);
        for (int round = 0; round < rounds; round++) {
          int id = held[stage.random.nextInt(held.length)];
          double at = arrival + seconds / rounds * (round + stage.between(0.1, 0.9));
          stage.abusive(at, address, "GET", "/products/" + id, 200);
          stage.abusive(at + stage.between(0.05, 0.3), address, "GET", "/api/stock/" + id, 200);
          String reviews = "/api/products/" + id + "/reviews";
          stage.abusive(at + stage.between(0.05, 0.3), address, "GET", reviews, 200);
          at += stage.around(5, 1.7);
          stage.abusive(at, address, "POST", "/cart", stage.chance(0.15) ? 409 : 200);
          stage.abusive(at + 0.2, address, "GET", "/cart", 200);
        }
      }
    }
  };

  /** An episode's size, with room for whole visits to round it and stay within 3,000 to 12,000. */
  private static int requests(TrafficRecorder stage) {
    return stage.random.nextInt(3_300, 11_700);
  }
}
