package dev.weir.limit;

/** A charge for permits that a node sets aside in a lease, which no request has used yet. */
public final class LeaseCharge extends Charge {
  private final long spendableForMicros;
  private final boolean unspent;

  private LeaseCharge(
      Charge template, long permits, long maxWait, long spendableForMicros, boolean unspent) {
    super(template, permits, maxWait);
    this.spendableForMicros = spendableForMicros;
    this.unspent = unspent;
  }

  /**
   * Asks for permits of the template's counter.
   *
   * @param spendableForMicros for a sliding window, which dates them at the lease's end, how long
   *     after the store takes them they may be spent; else zero
   */
  public static LeaseCharge debit(Charge template, long permits, long spendableForMicros) {
    return new LeaseCharge(template, permits, 0, spendableForMicros, false);
  }

  /**
   * A copy of a held debit, to settle in its place: a charge is settled once, and a lease often.
   *
   * @param unspent whether what goes back was never spent. A bucket takes all of that back, with no
   *     regard to what it has refilled meanwhile
   */
  public static LeaseCharge copyToSettle(Charge debit, boolean unspent) {
    LeaseCharge copy = new LeaseCharge(debit, debit.cost, debit.maxWait, 0, unspent);
    copy.copyReceiptFrom(debit);
    if (unspent) {
      copy.takenAt = Long.MAX_VALUE;
    }
    return copy;
  }

  /** Zero for any charge but a sliding window's {@link #debit}. */
  public static long spendableForMicros(Charge charge) {
    return charge instanceof LeaseCharge lease ? lease.spendableForMicros : 0;
  }

  public static boolean isUnspent(Charge charge) {
    return charge instanceof LeaseCharge lease && lease.unspent;
  }
}
