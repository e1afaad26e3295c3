package dev.weir.state;

import dev.weir.engine.Counts;
import dev.weir.limit.CatchUp;
import dev.weir.limit.Counters;
import dev.weir.time.Clock;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One limit's file, as this process sees it. One thread uses it at a time.
 *
 * <p>Only the holder of its lock changes it. Any other process starts from what it holds and keeps
 * that version open. When the lock comes free, the difference between that version and the last is
 * what the holder went on to use, so a rolling restart loses nothing.
 */
final class LimitFile {
  /** A wall clock that moves this far against elapsed time has been set. */
  private static final long STEP_MILLIS = 1000;

  private final Folder folder;
  private final String limit;
  private final Path path;
  private final Clock clock;
  private final Consumer<String> warnings;

  private @Nullable FileLock lock;
  private @Nullable FileChannel startedFrom;

  /** Whether the file holds counts that this process cannot read, and so must not replace. */
  private boolean leftAlone;

  private @Nullable Counts live;
  private @Nullable Counts saved;
  private long savedEdits;
  private long savedWallOffset;
  private boolean failing;

  LimitFile(Folder folder, String limit, Clock clock, Consumer<String> warnings) {
    this.folder = folder;
    this.limit = limit;
    this.path = Folder.fileOf(folder.path, limit);
    this.clock = clock;
    this.warnings = warnings;
  }

  /** Takes the lock if it is free, and gives what the file holds, if anything usable. */
  @Nullable Counts open() {
    try {
      lock = folder.tryLock(limit);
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
      warn("it starts afresh and is NOT SAVED: cannot read %s: %s", path, Disk.why(e));
      return null;
    }
  }

  /** Saves these counts from now on. */
  void follow(Counts counts) {
    live = counts;
  }

  /** Saves the counts, if they have changed and the file is this process's to change. */
  void save() {
    Counts counts = live;
    try {
      if (counts == null || leftAlone || (lock == null && !takeOver(counts))) {
        return;
      }
      long edits = counts.tables().stream().mapToLong(Counters::edits).sum();
      long now = clock.nanos();
      long wallOffset = clock.epochMillisAt(now) - now / 1_000_000;
      // After a step of the clock, the saved time would tell a wrong time away.
      boolean stepped = Math.abs(wallOffset - savedWallOffset) > STEP_MILLIS;
      if (counts.equals(saved) && edits == savedEdits && !stepped) {
        return;
      }
      folder.replace(path, counts);
      saved = counts;
      savedEdits = edits;
      savedWallOffset = wallOffset;
      if (failing) {
        warn("it is being saved to %s again", path);
      }
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        warn("it is NOT SAVED: cannot write %s: %s. Weir keeps trying", path, Disk.why(e));
      }
      failing = true;
    }
  }

  /** Saves for the last time. */
  void close() {
    save();
    if (lock == null && !leftAlone) {
      warn("what this process counted is not saved, as another one still holds %s", path);
    }
    release(false);
  }

  /** Forgets the limit, whose counts no longer mean anything. */
  void discard() {
    release(lock != null && !leftAlone);
  }

  private void release(boolean delete) {
    try {
      if (delete) {
        Files.deleteIfExists(path);
      }
      if (lock != null) {
        lock.release();
      }
      closeStart();
    } catch (IOException e) {
      warn("cannot let go of %s: %s", path, Disk.why(e));
    }
  }

  private boolean takeOver(Counts counts) throws IOException {
    FileLock taken = folder.tryLock(limit);
    if (taken == null) {
      return false;
    }
    lock = taken;
    try {
      Counts later = readAsOwner();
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

  private void catchUp(Counts counts, @Nullable Counts earlier, Counts later) throws IOException {
    if (!agree(later, counts)) {
      warn(
          "the other process counted it another way, and its counts are now in %s",
          setAside("old"));
      return;
    }
    for (Counters table : counts.tables()) {
      Counters after = later.table(table.period());
      Counters before =
          earlier != null && agree(earlier, later) ? earlier.table(table.period()) : null;
      if (after != null) {
        CatchUp.charge(table, before, after);
      }
    }
    warn("the other process has ended, and this one now saves what both used to %s", path);
  }

  private static boolean agree(Counts one, Counts other) {
    return one.seed().equals(other.seed()) && one.basis().change(other.basis()) == null;
  }

  private @Nullable Counts readAsOwner() throws IOException {
    if (!Files.exists(path)) {
      return null;
    }
    try (FileChannel file = FileChannel.open(path)) {
      return Format.read(file, clock);
    } catch (Format.DamagedException e) {
      warn(
          "its saved counts are lost, as the file is damaged (%s). It is set aside as %s",
          e.getMessage(), setAside("damaged"));
    } catch (Format.NewerException e) {
      leftAlone = true;
      warn(
          "it starts afresh and is NOT SAVED, as a newer version of Weir wrote %s. Run that"
              + " version, or remove the file and restart",
          path);
    }
    return null;
  }

  private @Nullable Counts readStart() throws IOException {
    try {
      return startedFrom == null ? null : Format.read(startedFrom, clock);
    } catch (Format.DamagedException | Format.NewerException reportedOnTakingOver) {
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
