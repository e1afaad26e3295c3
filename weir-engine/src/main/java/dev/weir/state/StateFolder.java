package dev.weir.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.weir.engine.limit.LimitState;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Period;
import dev.weir.memory.HeapBudget;
import dev.weir.request.Sha256;
import dev.weir.time.Clock;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A state folder that is open for writing. Each limit has a file, and one more for each table that
 * an earlier definition of it has left. All start with the limit's stem. One byte of the file
 * {@code lock} says which process may change them, and the system frees it when the process ends.
 */
final class StateFolder implements Closeable {
  private static final String SUFFIX = ".state";
  private static final int HASH_DIGITS = 16;
  private static final Pattern NAME =
      Pattern.compile("([\\w-]*-[0-9a-f]{16})(\\.[0-9a-f]{16})?\\.state");

  final Path path;
  private final FileChannel locks;

  StateFolder(Path path) throws IOException {
    this.path = path;
    PrivateFiles.makeFolder(path);
    if (!Files.isWritable(path)) {
      throw new AccessDeniedException(path.toString());
    }
    locks = FileChannel.open(path.resolve("lock"), Set.of(CREATE, WRITE), PrivateFiles.OWN_FILE);
  }

  static String stemOf(String limit) {
    return StateFiles.fileName(limit, limit);
  }

  static Path fileOf(Path folder, String limit) {
    return folder.resolve(stemOf(limit) + SUFFIX);
  }

  /** Where these counts, which have one table, are kept while the limit does not use them. */
  Path retainedFileOf(String limit, LimitState counts) {
    LimitState.CountingRule countingRule = counts.countingRule();
    Period period = counts.tables().get(0).period();
    String meaning =
        "%s %s %s %s %s"
            .formatted(
                countingRule.algorithm().label(),
                countingRule.keyedBy(),
                countingRule.algorithm() == Algorithm.FIXED_WINDOW
                    ? countingRule.zone().normalized()
                    : "",
                period.nanos(),
                period.months());
    String hash = Sha256.hex(meaning.getBytes(UTF_8)).substring(0, HASH_DIGITS);
    return path.resolve(stemOf(limit) + "." + hash + SUFFIX);
  }

  /** The limits' files by their stems; none if there is no such folder. */
  static Map<String, List<Path>> list(Path folder) throws IOException {
    Map<String, List<Path>> byStem = new HashMap<>();
    if (Files.isDirectory(folder)) {
      try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
        for (Path file : files) {
          Matcher name = NAME.matcher(String.valueOf(file.getFileName()));
          if (name.matches()) {
            byStem.computeIfAbsent(name.group(1), stem -> new ArrayList<>()).add(file);
          }
        }
      } catch (DirectoryIteratorException e) {
        throw new IOException(e.getMessage(), e);
      }
    }
    return byStem;
  }

  /** Null while another process saves the limit that has this stem. */
  @Nullable FileLock tryLock(String stem) throws IOException {
    long place = Long.parseUnsignedLong(stem.substring(stem.length() - HASH_DIGITS), 16) >>> 2;
    try {
      return locks.tryLock(place, 1, false);
    } catch (OverlappingFileLockException heldInThisProcess) {
      return null;
    }
  }

  /** A crash at any moment leaves the old file or the new one, whole. */
  void replace(Path file, LimitState counts) throws IOException {
    Path next = file.resolveSibling(file.getFileName() + ".new");
    PrivateFiles.replace(file, next, out -> LimitFileFormat.write(counts, out));
  }

  /**
   * Deletes a file whose keys have all expired. That takes loading it, so one that is too large for
   * this heap stays, as does one that this version cannot read.
   */
  static void deleteIfExpired(Path file, Clock clock) throws IOException {
    try (FileChannel in = FileChannel.open(file)) {
      if (in.size() < HeapBudget.BYTES / 16 && isExpired(LimitFileFormat.read(in, clock))) {
        Files.delete(file);
      }
    } catch (LimitFileFormat.DamagedLimitFileException
        | LimitFileFormat.NewerLimitFileException reportedIfItsLimitReturns) {
      // It stays.
    }
  }

  static boolean isExpired(LimitState counts) {
    return counts.tables().stream().allMatch(table -> table.keys() == 0);
  }

  @Override
  public void close() throws IOException {
    locks.close();
  }
}
