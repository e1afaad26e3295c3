package dev.weir.bench.learning;

import dev.weir.loader.PolicyException;
import java.util.List;

/**
 * Searches, with hindsight, for the fixed policy that refuses the fewest ordinary requests while it
 * admits no more than so much abuse. For each shape of policy it finds the loosest count that does.
 * It knows the partners' addresses, and exempts them.
 */
final class FixedPolicies {
  private static final List<String> PER_ADDRESS =
      List.of("rate: %1$d/min", "rate: %1$d/10min", "rate: %1$d/h", "rate: %1$d/h, burst: %1$d");
  private static final List<String> BESIDE =
      List.of(
          "",
          "errors: { per: ip, rate: 10/10min, charge_on: [4xx] }",
          "errors: { per: ip, rate: 40/10min, charge_on: [4xx] }",
          "errors: { per: ip, rate: 40/10min, charge_on: [4xx] }, total: { rate: 1200/min }");
  private static final String EXEMPT = "unless: { ips: [" + OrdinaryClients.PARTNERS + "] }";
  private static final int LOOSEST = 1 << 15;
  private static final double PRECISION = 1.04;

  record BestFixedPolicy(String limits, GeneratedTraffic.PolicyScore score) {}

  private FixedPolicies() {}

  static BestFixedPolicy admittingAtMost(long abuse, GeneratedTraffic traffic)
      throws PolicyException {
    BestFixedPolicy best =
        new BestFixedPolicy(
            "refuse all", new GeneratedTraffic.PolicyScore(traffic.count(false), 0));
    for (String beside : BESIDE) {
      for (String rate : PER_ADDRESS) {
        int tight = 0;
        int loose = LOOSEST;
        while (loose > tight * PRECISION + 1) {
          int count = (int) Math.max(tight + 1, Math.sqrt(Math.max(tight, 8.0) * loose) - 1);
          count = Math.min(count, loose - 1);
          String limits = "per-ip: { per: ip, " + rate.formatted(count) + " }, " + beside;
          String exempting = limits.replace("per: ip,", "per: ip, " + EXEMPT + ",");
          GeneratedTraffic.PolicyScore score = traffic.under("limits: { " + exempting + " }");
          boolean isEnough = score.abuseAdmitted() <= abuse;
          boolean isBetter = score.wronglyRefused() < best.score.wronglyRefused();
          if (isEnough) {
            tight = count;
            best = isBetter ? new BestFixedPolicy(limits, score) : best;
          } else {
            // Anything tighter refuses still more ordinary requests.
            loose = isBetter ? count : 0;
          }
        }
      }
    }
    return best;
  }
}
