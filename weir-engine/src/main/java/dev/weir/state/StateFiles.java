package dev.weir.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.LimitPeriods;
import dev.weir.engine.limit.LimitState;
import dev.weir.policy.Policy;
import dev.weir.reload.ReloadTransaction;
import dev.weir.request.Sha256;
import dev.weir.scale.learn.LearnedRate;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an engine's limits of a day or more, and the history of those that learn, in its state
 * folder. The files of a limit that is not in use stay until their counts have expired.
 */
public final class StateFiles implements AutoCloseable {
  private static final long PAUSE_NANOS = Duration.ofSeconds(2).toNanos();

  /** The pause is at least so many times the last save, which bounds the cost of huge tables. */
  private static final int PAUSE_FOR_EACH_SAVE = 10;

  private static final long SWEEP_NANOS = Duration.ofHours(1).toNanos();

  private final @Nullable Path defaultPath;
  private final Clock clock;
  private final Clock diskClock;
  private final Consumer<String> warnings;
  private Map<String, LimitStateFile> files = new HashMap<>();
  private Map<LearnedRate, UsageHistoryFile> histories = new HashMap<>();
  private @Nullable Path path;
  private @Nullable StateFolder folder;
  private long nextSweep = Long.MIN_VALUE;
  private boolean started;
  private boolean closed;

  /**
   * With no {@code defaultPath}, only a policy that has a {@code state_dir} saves anything.
   *
   * @param clock the limits' time, which may be simulated
   * @param diskClock measures how long a save really takes, which sets the pause before the next
   */
  public StateFiles(
      @Nullable Path defaultPath, Clock clock, Clock diskClock, Consumer<String> warnings) {
    this.defaultPath = defaultPath;
    this.clock = clock;
    this.diskClock = diskClock;
    this.warnings = warnings;
  }

  /** A safe name that starts like {@code label}, and differs for each {@code identity}. */
  public static String fileName(String label, String identity) {
    String safe = label.replaceAll("[^A-Za-z0-9_-]", "_");
    return safe.substring(0, Math.min(safe.length(), 64))
        + "-"
        + Sha256.hex(identity.getBytes(UTF_8)).substring(0, 16);
  }

  /** Where this policy's state belongs, if anywhere. */
  public @Nullable Path folderOf(Policy policy) {
    Path named = policy.server().stateDir();
    return named == null ? defaultPath : named;
  }

  /**
   * Has the policy compiled with the saved counts at hand, and saves its limits from the reload's
   * commit on.
   *
   * @throws IOException if the policy names a {@code state_dir} that it needs and cannot write
   */
  public synchronized CompiledPolicy prepare(
      Policy policy,
      Function<LimitState.SavedStates, CompiledPolicy> compiler,
      ReloadTransaction reload)
      throws IOException {
    PendingFiles change = new PendingFiles(folderOf(policy));
    reload.onRollback(change::abandon);
    Path named = policy.server().stateDir();
    boolean learns = policy.allLimits().stream().anyMatch(limit -> limit.learn() != null);
    if (named != null && (LimitPeriods.anyOutlivesRestart(policy) || learns)) {
      try {
        change.openFolder(named);
      } catch (IOException e) {
        throw new IOException(
            "state_dir: cannot write to " + named + ": " + PrivateFiles.why(e), e);
      }
    }
    CompiledPolicy compiled = compiler.apply(change::find);
    reload.onCommit(() -> adopt(compiled, change));
    return compiled;
  }

  /** What a reload has opened, beside what is in use. */
  private final class PendingFiles {
    final @Nullable Path wanted;
    final boolean moves;
    final Map<String, LimitStateFile> opened = new HashMap<>();
    @Nullable StateFolder target;
    private @Nullable Map<String, List<Path>> listing;
    private boolean failed;

    PendingFiles(@Nullable Path wanted) {
      this.wanted = wanted;
      this.moves = !isSameFolder(wanted, path);
      this.target = moves ? null : folder;
    }

    List<LimitState> find(String limit) {
      List<Path> saved = listing().getOrDefault(StateFolder.stemOf(limit), List.of());
      LimitStateFile file = saved.isEmpty() && !isFollowed(limit) ? null : fileOf(limit);
      return file == null ? List.of() : file.unusedCounts(saved);
    }

    /** Null if there is no folder to save in. */
    @Nullable LimitStateFile fileOf(String limit) {
      if (isFollowed(limit)) {
        return files.get(limit);
      }
      if (wanted == null || failed) {
        return null;
      }
      try {
        StateFolder open = openFolder(wanted);
        return opened.computeIfAbsent(
            limit, name -> new LimitStateFile(open, name, clock, warnings).open());
      } catch (IOException e) {
        failed = true;
        warnings.accept(
            "Limits of a day or more are NOT SAVED, and a restart will clear them: cannot write to "
                + wanted
                + ": "
                + PrivateFiles.why(e)
                + ". Set state_dir to a folder that Weir may write to.");
        return null;
      }
    }

    StateFolder openFolder(Path at) throws IOException {
      if (target == null) {
        target = new StateFolder(at);
      }
      return target;
    }

    void abandon() {
      synchronized (StateFiles.this) {
        opened.values().forEach(LimitStateFile::close);
        if (target != null && !target.equals(folder)) {
          release(target);
        }
      }
    }

    private boolean isFollowed(String limit) {
      return !moves && files.containsKey(limit);
    }

    private Map<String, List<Path>> listing() {
      if (listing == null) {
        try {
          listing = wanted == null ? Map.of() : StateFolder.list(wanted);
        } catch (IOException e) {
          warnings.accept(
              "The saved counts in " + wanted + " cannot be read: " + PrivateFiles.why(e));
          listing = Map.of();
        }
      }
      return listing;
    }
  }

  /** Closing a second channel to one lock file would free the locks of the first. */
  private static boolean isSameFolder(@Nullable Path one, @Nullable Path other) {
    try {
      return (one == null || other == null)
          ? Objects.equals(one, other)
          : Files.isSameFile(one, other);
    } catch (IOException oneIsMissing) {
      return false;
    }
  }

  private synchronized void adopt(CompiledPolicy compiled, PendingFiles change) {
    Map<String, LimitStateFile> next = new HashMap<>();
    for (CompiledLimit limit : compiled.limits()) {
      String name = limit.limit().fullName();
      LimitState counts = limit.lastingCounts();
      LimitStateFile file = counts == null ? null : change.fileOf(name);
      if (counts != null && file != null) {
        LimitState found = file.found();
        if (found != null && !found.seed().equals(counts.seed())) {
          warnings.accept(
              "limit " + name + ": its running counts replace those in " + change.wanted);
        }
        file.follow(counts);
        next.put(name, file);
      }
    }
    if (change.moves) {
      closeFolder();
      path = change.wanted;
    }
    folder = change.target;
    files.putAll(change.opened);
    files.keySet().removeAll(next.keySet());
    files.values().forEach(LimitStateFile::close);
    files = next;
    followHistories(compiled, path);
    if (!started && (folder != null || !histories.isEmpty())) {
      started = true;
      Thread saver = new Thread(this::saveUntilClosed, "weir-state");
      saver.setDaemon(true);
      saver.start();
    }
  }

  /** A history takes weeks to gather, so its file stays when its limit goes. */
  private void followHistories(CompiledPolicy compiled, @Nullable Path in) {
    Map<LearnedRate, UsageHistoryFile> next = new HashMap<>();
    for (CompiledLimit limit : compiled.limits()) {
      LearnedRate learned = limit.learned();
      if (learned != null && in != null) {
        UsageHistoryFile file = histories.remove(learned);
        next.put(learned, file == null ? new UsageHistoryFile(in, learned) : file);
      }
    }
    histories.values().forEach(UsageHistoryFile::save);
    histories = next;
  }

  /** Saves what has changed. */
  synchronized void save() {
    files.values().forEach(LimitStateFile::save);
    histories.values().forEach(UsageHistoryFile::save);
  }

  /** Once an hour, deletes the expired files of the limits and definitions that are not in use. */
  synchronized void sweep() {
    if (folder == null || clock.nanos() < nextSweep) {
      return;
    }
    nextSweep = clock.nanos() + SWEEP_NANOS;
    try {
      Map<String, List<Path>> unused = StateFolder.list(folder.path);
      for (Map.Entry<String, LimitStateFile> inUse : files.entrySet()) {
        List<Path> own = unused.remove(StateFolder.stemOf(inUse.getKey()));
        if (own != null && inUse.getValue().isOwner()) {
          own.remove(StateFolder.fileOf(folder.path, inUse.getKey()));
          deleteExpired(own);
        }
      }
      for (Map.Entry<String, List<Path>> limit : unused.entrySet()) {
        try (FileLock lock = folder.tryLock(limit.getKey())) {
          deleteExpired(lock == null ? List.of() : limit.getValue());
        }
      }
    } catch (IOException e) {
      warnings.accept("Expired counts in " + path + " were not deleted: " + PrivateFiles.why(e));
    }
  }

  private void deleteExpired(List<Path> candidates) throws IOException {
    for (Path file : candidates) {
      StateFolder.deleteIfExpired(file, clock);
    }
  }

  /** Saves for the last time, and lets a process that is waiting take over. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
    closeFolder();
  }

  private synchronized void saveUntilClosed() {
    try {
      while (!closed) {
        long start = diskClock.nanos();
        save();
        long took = diskClock.nanos() - start;
        sweep();
        NANOSECONDS.timedWait(this, Math.max(PAUSE_NANOS, PAUSE_FOR_EACH_SAVE * took));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void closeFolder() {
    files.values().forEach(LimitStateFile::close);
    files.clear();
    histories.values().forEach(UsageHistoryFile::save);
    histories.clear();
    if (folder != null) {
      release(folder);
    }
    folder = null;
  }

  private void release(StateFolder open) {
    try {
      open.close();
    } catch (IOException e) {
      warnings.accept("cannot release " + open.path + ": " + PrivateFiles.why(e));
    }
  }
}
