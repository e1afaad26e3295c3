package dev.weir.state;

import dev.weir.engine.limit.LimitState;
import dev.weir.limit.CounterSnapshotMerger;
import dev.weir.limit.LimitCounters;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One limit's file, as this process sees it. One thread uses it at a time.
 *
 * <p>Only the holder of its lock changes it. Any other process starts from what it holds and keeps
 * that version open. When the lock comes free, the difference between that version and the last is
 * what the holder went on to use, so a rolling restart loses nothing.
 *
 * <p>A table that the limit stops using moves to a file of its own, before this one loses it.
 */
final class LimitStateFile {
  /** A wall clock that moves this far against elapsed time has been set. */
  private static final long STEP_MILLIS = 1000;

  private final StateFolder folder;
  private final String limit;
  private final Path path;
  private final Clock clock;
  private final Consumer<String> warnings;

  private @Nullable FileLock lock;
  private @Nullable FileChannel startedFrom;

  /** Whether the file holds counts that this process cannot read, and so must not replace. */
  private boolean leftAlone;

  /** Tables that the limit no longer uses, by the files that they have yet to be written to. */
  private final Map<Path, LimitState> toRetain = new HashMap<>();

  private @Nullable LimitState found;
  private @Nullable LimitState live;
  private @Nullable LimitState saved;
  private long savedEdits;
  private long savedWallOffset;
  private boolean failing;

  LimitStateFile(StateFolder folder, String limit, Clock clock, Consumer<String> warnings) {
    this.folder = folder;
    this.limit = limit;
    this.path = StateFolder.fileOf(folder.path, limit);
    this.clock = clock;
    this.warnings = warnings;
  }

  /** Takes the lock if it is free, and reads the file. */
  LimitStateFile open() {
    found = lockAndRead();
    return this;
  }

  /** What the file held when it was opened, until it {@link #follow follows} any counts. */
  @Nullable LimitState found() {
    return found;
  }

  /** The counts that this process does not have in use, given the limit's files in the folder. */
  List<LimitState> unusedCounts(List<Path> files) {
    List<LimitState> all = new ArrayList<>(found == null ? List.of() : List.of(found));
    all.addAll(toRetain.values());
    for (Path file : files) {
      if (!file.equals(path)) {
        try (FileChannel in = FileChannel.open(file)) {
          all.add(LimitFileFormat.read(in, clock));
        } catch (NoSuchFileException expiredMeanwhile) {
          // Nothing is lost.
        } catch (IOException
            | LimitFileFormat.DamagedLimitFileException
            | LimitFileFormat.NewerLimitFileException e) {
          warn("the counts of an earlier definition cannot be read from %s", file);
        }
      }
    }
    return all;
  }

  boolean isOwner() {
    return lock != null;
  }

  private @Nullable LimitState lockAndRead() {
    try {
      lock = folder.tryLock(StateFolder.stemOf(limit));
      if (lock != null) {
        return readAsOwner();
      }
      warn(
          "another process is saving it to %s. This one takes over, with what both have used, when"
              + " that one ends. If both are to stay, give each its own state_dir",
          path);
      startedFrom = Files.exists(path) ? FileChannel.open(path) : null;
      return readStart();
    } catch (IOException e) {
      leftAlone = true;
      warn("it starts from zero and is NOT SAVED: cannot read %s: %s", path, PrivateFiles.why(e));
      return null;
    }
  }

  /** Saves these counts from now on. */
  void follow(LimitState counts) {
    LimitState before = live == null ? found : live;
    if (before != null && !before.equals(counts)) {
      retainUnused(before, counts);
    }
    found = null;
    live = counts;
  }

  private void retainUnused(LimitState before, LimitState next) {
    before.byTable().forEach(table -> toRetain.put(folder.retainedFileOf(limit, table), table));
    next.byTable().forEach(table -> toRetain.remove(folder.retainedFileOf(limit, table)));
  }

  private void writeRetained() throws IOException {
    for (Map.Entry<Path, LimitState> entry : toRetain.entrySet()) {
      if (StateFolder.isExpired(entry.getValue())) {
        Files.deleteIfExists(entry.getKey());
      } else {
        folder.replace(entry.getKey(), entry.getValue());
      }
    }
    toRetain.clear();
  }

  /** Saves the counts, if they have changed and the file is this process's to change. */
  void save() {
    LimitState counts = live;
    try {
      if (counts == null || leftAlone || (lock == null && !takeOver(counts))) {
        return;
      }
      writeRetained();
      long edits = counts.tables().stream().mapToLong(LimitCounters::edits).sum();
      long now = clock.nanos();
      long wallOffset = clock.epochMillisAt(now) - now / 1_000_000;
      // After a step of the clock, the saved time would tell a wrong time away.
      boolean stepped = Math.abs(wallOffset - savedWallOffset) > STEP_MILLIS;
      if (counts.equals(saved) && edits == savedEdits && !stepped) {
        return;
      }
      folder.replace(path, counts);
      if (!counts.equals(saved)) {
        for (LimitState table : counts.byTable()) {
          Files.deleteIfExists(folder.retainedFileOf(limit, table));
        }
      }
      saved = counts;
      savedEdits = edits;
      savedWallOffset = wallOffset;
      if (failing) {
        warn("it is being saved to %s again", path);
      }
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        warn("it is NOT SAVED: cannot write %s: %s. Weir keeps trying", path, PrivateFiles.why(e));
      }
      failing = true;
    }
  }

  /** Saves for the last time. */
  void close() {
    save();
    if (lock == null && !leftAlone && live != null) {
      warn("what this process counted is not saved, as another one still holds %s", path);
    }
    try {
      if (lock != null) {
        lock.release();
      }
      closeStart();
    } catch (IOException e) {
      warn("cannot release %s: %s", path, PrivateFiles.why(e));
    }
  }

  private boolean takeOver(LimitState counts) throws IOException {
    FileLock taken = folder.tryLock(StateFolder.stemOf(limit));
    if (taken == null) {
      return false;
    }
    lock = taken;
    try {
      LimitState later = readAsOwner();
      if (later != null) {
        catchUp(counts, readStart(), later);
      }
    } catch (IOException e) {
      lock = null;
      taken.release();
      throw e;
    }
    closeStart();
    return !leftAlone;
  }

  private void catchUp(LimitState counts, @Nullable LimitState earlier, LimitState later)
      throws IOException {
    retainUnused(later, counts);
    if (later.countingRule().differenceFrom(counts.countingRule()) != null) {
      warn("the other process counted it another way, and those counts are kept until they expire");
      return;
    }
    if (!agree(later, counts)) {
      warn(
          "the other process hashed its keys another way, and its counts are now in %s",
          setAside("old"));
      return;
    }
    for (LimitCounters table : counts.tables()) {
      LimitCounters after = later.table(table.period());
      LimitCounters before =
          earlier != null && agree(earlier, later) ? earlier.table(table.period()) : null;
      if (after != null) {
        CounterSnapshotMerger.charge(table, before, after);
      }
    }
    warn("the other process has ended, and this one now saves what both used to %s", path);
  }

  private static boolean agree(LimitState one, LimitState other) {
    return one.seed().equals(other.seed())
        && one.countingRule().differenceFrom(other.countingRule()) == null;
  }

  private @Nullable LimitState readAsOwner() throws IOException {
    if (!Files.exists(path)) {
      return null;
    }
    try (FileChannel file = FileChannel.open(path)) {
      return LimitFileFormat.read(file, clock);
    } catch (LimitFileFormat.DamagedLimitFileException e) {
      warn(
          "its saved counts are lost, as the file is damaged (%s). It is set aside as %s",
          e.getMessage(), setAside("damaged"));
    } catch (LimitFileFormat.NewerLimitFileException e) {
      leftAlone = true;
      warn(
          "it starts from zero and is NOT SAVED, as a newer version of Weir wrote %s. Run"
              + " that version, or remove the file and restart",
          path);
    }
    return null;
  }

  private @Nullable LimitState readStart() throws IOException {
    try {
      return startedFrom == null ? null : LimitFileFormat.read(startedFrom, clock);
    } catch (LimitFileFormat.DamagedLimitFileException
        | LimitFileFormat.NewerLimitFileException reportedOnTakingOver) {
      return null;
    }
  }

  private void closeStart() throws IOException {
    if (startedFrom != null) {
      startedFrom.close();
      startedFrom = null;
    }
  }

  private Path setAside(String why) throws IOException {
    Path aside = path.resolveSibling(path.getFileName() + "." + why);
    return Files.move(path, aside, StandardCopyOption.REPLACE_EXISTING);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private void warn(String format, @Nullable Object... values) {
    warnings.accept("limit " + limit + ": " + format.formatted(values));
  }
}
