package dev.weir.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.engine.Counts;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.Periods;
import dev.weir.engine.Plan;
import dev.weir.policy.Policy;
import dev.weir.request.Sha256;
import dev.weir.scale.Learned;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an engine's limits of a day or more, and the history of those that learn, in its state
 * folder. A policy is first {@link #check checked}, which can refuse it, and then {@link #apply
 * applied}, which cannot.
 */
public final class StateFiles implements AutoCloseable {
  private static final long PAUSE_NANOS = Duration.ofSeconds(2).toNanos();

  /** The pause is at least so many times the last save, which bounds the cost of huge tables. */
  private static final int PAUSE_FOR_EACH_SAVE = 10;

  private final @Nullable Path defaultPath;
  private final Clock clock;
  private final Consumer<String> warnings;
  private Map<String, LimitFile> files = new HashMap<>();
  private Map<Learned, HistoryFile> histories = new HashMap<>();
  private @Nullable Path path;
  private @Nullable Folder folder;
  private boolean started;
  private boolean closed;

  /** With no {@code defaultPath}, only a policy that has a {@code state_dir} saves anything. */
  public StateFiles(@Nullable Path defaultPath, Clock clock, Consumer<String> warnings) {
    this.defaultPath = defaultPath;
    this.clock = clock;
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
    Path named = policy.serving().stateDir();
    return named == null ? defaultPath : named;
  }

  /** Fails if the policy names a {@code state_dir} that it needs and cannot write. */
  public synchronized void check(Policy policy) throws IOException {
    Path named = policy.serving().stateDir();
    boolean open = folder != null && folder.path.equals(named);
    boolean learns = policy.allLimits().stream().anyMatch(limit -> limit.learn() != null);
    if (named != null && !open && (Periods.anyOutlivesRestart(policy) || learns)) {
      try {
        new Folder(named).close();
      } catch (IOException e) {
        throw new IOException("state_dir: cannot write to " + named + ": " + Disk.why(e), e);
      }
    }
  }

  /** Has the policy compiled with the saved counts at hand, and saves its limits from then on. */
  public synchronized Plan apply(Policy policy, Function<Counts.Archive, Plan> compiler) {
    Path wanted = folderOf(policy);
    if (!Objects.equals(wanted, path)) {
      closeFolder();
      path = wanted;
    }
    Plan plan = compiler.apply(this::find);
    Map<String, LimitFile> next = new HashMap<>();
    for (LimitPlan limit : plan.limits()) {
      Counts counts = limit.lastingCounts();
      if (counts != null) {
        Folder open = openFolder();
        if (open == null) {
          break;
        }
        String name = limit.limit().fullName();
        LimitFile file = files.remove(name);
        if (file == null) {
          file = new LimitFile(open, name, clock, warnings);
          if (file.open() != null) {
            warnings.accept("limit " + name + ": its running counts replace those in " + path);
          }
        }
        file.follow(counts);
        next.put(name, file);
      }
    }
    files.values().forEach(LimitFile::discard);
    files = next;
    followHistories(plan, wanted);
    if (!started && !(files.isEmpty() && histories.isEmpty())) {
      started = true;
      Thread saver = new Thread(this::saveUntilClosed, "weir-state");
      saver.setDaemon(true);
      saver.start();
    }
    return plan;
  }

  /** A history takes weeks to gather, so its file stays when its limit goes. */
  private void followHistories(Plan plan, @Nullable Path in) {
    Map<Learned, HistoryFile> next = new HashMap<>();
    for (LimitPlan limit : plan.limits()) {
      Learned learned = limit.learned();
      if (learned != null && in != null) {
        HistoryFile file = histories.remove(learned);
        next.put(learned, file == null ? new HistoryFile(in, learned) : file);
      }
    }
    histories.values().forEach(HistoryFile::save);
    histories = next;
  }

  /** Saves what has changed. */
  synchronized void save() {
    files.values().forEach(LimitFile::save);
    histories.values().forEach(HistoryFile::save);
  }

  /** Saves for the last time, and lets a process that is waiting take over. */
  @Override
  public synchronized void close() {
    closed = true;
    notifyAll();
    closeFolder();
  }

  private @Nullable Counts find(String limit) {
    Folder open = path != null && Files.exists(Folder.fileOf(path, limit)) ? openFolder() : null;
    if (open == null) {
      return null;
    }
    LimitFile file = new LimitFile(open, limit, clock, warnings);
    files.put(limit, file);
    return file.open();
  }

  private synchronized void saveUntilClosed() {
    try {
      while (!closed) {
        long start = System.nanoTime();
        save();
        long took = System.nanoTime() - start;
        NANOSECONDS.timedWait(this, Math.max(PAUSE_NANOS, PAUSE_FOR_EACH_SAVE * took));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** A folder that fails is reported once, and tried again with the next policy. */
  private @Nullable Folder openFolder() {
    if (folder == null && path != null) {
      try {
        folder = new Folder(path);
      } catch (IOException e) {
        warnings.accept(
            "Limits of a day or more are NOT SAVED, and a restart will clear them: cannot write to "
                + path
                + ": "
                + Disk.why(e)
                + ". Set state_dir to a folder that Weir may write to.");
        path = null;
      }
    }
    return folder;
  }

  private void closeFolder() {
    files.values().forEach(LimitFile::close);
    files.clear();
    histories.values().forEach(HistoryFile::save);
    histories.clear();
    try {
      if (folder != null) {
        folder.close();
      }
    } catch (IOException e) {
      warnings.accept("cannot let go of " + path + ": " + Disk.why(e));
    }
    folder = null;
  }
}
