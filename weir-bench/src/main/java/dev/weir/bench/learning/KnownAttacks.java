package dev.weir.bench.learning;

/** The kinds of abuse that the detector was developed on. */
enum KnownAttacks implements Attack {
  /** One address asks for one thing as fast as it can. */
  FLOOD {
    @Override
    public void play(TrafficRecorder stage, double start) {
      String address = stage.newAddress();
      double rate = stage.between(3, 15);
      double end = start + stage.between(300, 1200);
      for (double at = start; at < end; at += stage.gap(rate)) {
        stage.abusive(at, address, "GET", "/search", 200);
      }
    }
  },

  /** A few addresses walk the catalogue by a timer. */
  SCRAPER {
    @Override
    public void play(TrafficRecorder stage, double start) {
      double end = start + stage.between(1800, 3600);
      int id = 0;
      for (int bots = 1 + stage.random.nextInt(4); bots > 0; bots--) {
        String address = stage.newAddress();
        double gap = stage.between(0.7, 2);
        for (double at = start; at < end; at += gap * stage.between(0.8, 1.2)) {
          stage.abusive(at, address, "GET", "/products/" + ++id, 200);
        }
      }
    }
  },

  /** Many addresses try stolen passwords, each slowly. */
  STUFFING {
    @Override
    public void play(TrafficRecorder stage, double start) {
      double end = start + stage.between(900, 2400);
      double rate = stage.between(0.08, 0.3);
      for (int bots = 20 + stage.random.nextInt(20); bots > 0; bots--) {
        String address = stage.newAddress();
        for (double at = start + stage.between(0, 60); at < end; at += stage.gap(rate)) {
          stage.abusive(at, address, "POST", "/login", stage.chance(0.01) ? 200 : 401);
        }
      }
    }
  },

  /** One address looks for files that should not be there. */
  SCANNER {
    @Override
    public void play(TrafficRecorder stage, double start) {
      String address = stage.newAddress();
      double rate = stage.between(1, 6);
      double end = start + stage.between(200, 900);
      for (double at = start; at < end; at += stage.gap(rate)) {
        String word = Long.toString(stage.random.nextLong(1L << 24), 36).replaceAll("\\d", "x");
        stage.abusive(at, address, "GET", "/" + word + ".php", stage.chance(0.05) ? 200 : 404);
      }
    }
  }
}
