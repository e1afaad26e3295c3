package dev.weir.bench;

/**
 * One line of a table.
 *
 * @param variant what sets its work apart from the other lines', or nothing
 */
record BenchEntry(Contender contender, String variant, Workload work) {
  String label() {
    return variant.isEmpty() ? contender.name() : contender.name() + ", " + variant;
  }

  /** Whether one running gateway can serve both. */
  boolean sameAs(BenchEntry other) {
    return contender.equals(other.contender) && work.equals(other.work);
  }
}
