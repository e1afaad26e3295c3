package dev.weir.suggest;

import dev.weir.request.IpAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every client's peaks, on each route and on the whole site.
 *
 * <p>A million clients' windows do not fit in memory at once, and a sample would miss the busiest
 * ordinary client, who is the one that matters. So requests are dealt into spools by client, and
 * one spool is measured at a time.
 */
final class ClientPeakRates implements AutoCloseable {
  private static final int REQUESTS_IN_SHARE = 50_000;
  private static final int MOST_SHARES = 200;
  private static final int BUFFER_BYTES = 1 << 16;
  private static final int RECORD_BYTES = 16;
  private static final int FILTER_BITS = 24;
  private static final long GOLDEN_RATIO = 0x9e3779b97f4a7c15L;
  private static final int WRITE = 1;
  private static final int FAILURE = 2;
  private static final int SUSPECT = 4;
  private static final List<SuggestedLimitScope> SCOPES = List.of(SuggestedLimitScope.values());
  private static final List<SuggestedPeriod> PERIODS = List.of(SuggestedPeriod.values());

  /** What clients did in one scope of one route, or of the site. */
  static final class ScopePeaks {
    private final int index;
    private final Map<SuggestedPeriod, PeakRateHistogram> peaks =
        new EnumMap<>(SuggestedPeriod.class);
    long requests;
    long clients;
    long suspects;

    private ScopePeaks(int index) {
      this.index = index;
    }

    PeakRateHistogram peaks(SuggestedPeriod period) {
      return peaks.computeIfAbsent(period, absent -> new PeakRateHistogram());
    }
  }

  /** One of a client's windows, in a list of them. */
  private static final class ClientWindow {
    final PeakRateTracker window = new PeakRateTracker();
    final int tally;
    final boolean isSuspect;
    @Nullable ClientWindow next;

    ClientWindow(int tally, boolean isSuspect) {
      this.tally = tally;
      this.isSuspect = isSuspect;
    }

    PeakRateTracker find(int wanted) {
      ClientWindow track = this;
      while (track.tally != wanted) {
        if (track.next == null) {
          track.next = new ClientWindow(wanted, isSuspect);
        }
        track = track.next;
      }
      return track.window;
    }
  }

  private final List<RecordSpillFile> shares;

  /** A client, a tally and its peaks, where they come near the lowest limit that there can be. */
  private final RecordSpillFile busy = new RecordSpillFile(BUFFER_BYTES);

  /** The site's, and then each scope of each route. */
  private final List<ScopePeaks> tallies = new ArrayList<>();

  ClientPeakRates(int routes, long requests) {
    long count = Math.min(MOST_SHARES, 1 + requests / REQUESTS_IN_SHARE);
    shares = Stream.generate(() -> new RecordSpillFile(BUFFER_BYTES)).limit(count).toList();
    while (tallies.size() < index(routes, SuggestedLimitScope.ALL)) {
      tallies.add(new ScopePeaks(tallies.size()));
    }
  }

  private static int index(int route, SuggestedLimitScope scope) {
    return 1 + route * SCOPES.size() + scope.ordinal();
  }

  /** Requests come in time order. */
  void add(
      IpAddress from, int second, int route, boolean isWrite, boolean failed, boolean suspect) {
    long client = key(from);
    int flags = (isWrite ? WRITE : 0) | (failed ? FAILURE : 0) | (suspect ? SUSPECT : 0);
    ByteBuffer out =
        shares.get((int) (((client >>> 32) * shares.size()) >>> 32)).append(RECORD_BYTES);
    out.putLong(client).putInt(second).putShort((short) route).putShort((short) flags);
  }

  /** Call it once, after the last request. */
  void measure() {
    for (RecordSpillFile share : shares) {
      Map<Long, ClientWindow> clients = new HashMap<>();
      share.forEach(in -> follow(in, clients));
      clients.forEach(this::sumUp);
    }
  }

  private static void follow(ByteBuffer in, Map<Long, ClientWindow> clients) {
    long client = in.getLong();
    int second = in.getInt();
    int route = in.getShort();
    int flags = in.getShort();
    ClientWindow site =
        clients.computeIfAbsent(client, absent -> new ClientWindow(0, (flags & SUSPECT) != 0));
    site.window.add(second);
    site.find(index(route, SuggestedLimitScope.ALL)).add(second);
    if ((flags & WRITE) != 0) {
      site.find(index(route, SuggestedLimitScope.WRITES)).add(second);
      // One who never fails is evidence too.
      PeakRateTracker failures = site.find(index(route, SuggestedLimitScope.FAILURES));
      if ((flags & FAILURE) != 0) {
        failures.add(second);
      }
    }
  }

  private void sumUp(long client, ClientWindow first) {
    for (ClientWindow track = first; track != null; track = track.next) {
      ScopePeaks tally = tallies.get(track.tally);
      tally.requests += track.window.count();
      tally.clients++;
      tally.suspects += track.isSuspect ? 1 : 0;
      boolean countsAll = track.tally == 0 || (track.tally - 1) % SCOPES.size() == 0;
      SuggestedLimitScope lowest =
          countsAll ? SuggestedLimitScope.ALL : SuggestedLimitScope.FAILURES;
      for (SuggestedPeriod period : PERIODS) {
        int peak = track.window.peak(period);
        tally.peaks(period).add(peak, track.isSuspect);
        if (mayReach(peak, lowest.least(period))) {
          ByteBuffer out = busy.append(RECORD_BYTES).putLong(client).putInt(peak);
          out.putShort((short) track.tally).putShort((short) period.ordinal());
        }
      }
    }
  }

  /** A limit's window is not on whole seconds, but it always lies within two that are. */
  private static boolean mayReach(int peak, long count) {
    return 2L * peak >= count;
  }

  ScopePeaks site() {
    return tallies.get(0);
  }

  ScopePeaks of(int route, SuggestedLimitScope scope) {
    return tallies.get(index(route, scope));
  }

  /** Holds for every client whom one of these limits could refuse, and for few others. */
  Predicate<IpAddress> near(List<SuggestedLimitChooser.ChosenLimit> limits) {
    long[][] counts = new long[tallies.size()][PERIODS.size()];
    for (SuggestedLimitChooser.ChosenLimit limit : limits) {
      // Under charge_on, a write counts until it succeeds. The tally of writes is the one before.
      long[] lowest =
          counts[limit.tally().index - (limit.scope() == SuggestedLimitScope.FAILURES ? 1 : 0)];
      int period = limit.period().ordinal();
      lowest[period] =
          lowest[period] == 0 ? limit.count() : Math.min(lowest[period], limit.count());
    }
    BitSet filter = new BitSet();
    busy.forEach(
        in -> {
          long client = in.getLong();
          int peak = in.getInt();
          long count = counts[in.getShort()][in.getShort()];
          if (count > 0 && mayReach(peak, count)) {
            filter.set(bit(client));
          }
        });
    return clientAddress -> filter.get(bit(key(clientAddress)));
  }

  /** One for each IPv4 address and IPv6 /64, with the high bits evenly spread. */
  private static long key(IpAddress address) {
    return (address.isV4() ? address.low() : address.high()) * GOLDEN_RATIO;
  }

  private static int bit(long client) {
    return (int) (client >>> (Long.SIZE - FILTER_BITS));
  }

  @Override
  public void close() {
    shares.forEach(RecordSpillFile::close);
    busy.close();
  }
}
