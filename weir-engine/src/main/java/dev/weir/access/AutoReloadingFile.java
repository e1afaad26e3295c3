package dev.weir.access;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What a file last held that could be used. Any thread may read it; one thread polls. */
final class AutoReloadingFile<T> {
  /** A writer that has emptied the file, or stopped within a line, has probably only stalled. */
  private static final int POLLS_WHEN_UNFINISHED = 10;

  private record FileVersion(@Nullable Object identity, long size, @Nullable FileTime modified) {
    static FileVersion of(Path file) {
      try {
        BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
        return new FileVersion(now.fileKey(), now.size(), now.lastModifiedTime());
      } catch (IOException unreadable) {
        return new FileVersion(null, -1, null);
      }
    }
  }

  private final Path file;
  private final Function<Path, T> reader;
  private volatile T content;
  private FileVersion read;
  private FileVersion seen;
  private int pollsUnchanged;
  private volatile boolean stale;

  /** Throws an {@link AccessFileException} if the file cannot be used. */
  AutoReloadingFile(Path file, Function<Path, T> reader) {
    this.file = file;
    this.reader = reader;
    read = FileVersion.of(file);
    seen = read;
    content = reader.apply(file);
  }

  T get() {
    return content;
  }

  /** Whether the file now holds something that cannot be used. */
  boolean isStale() {
    return stale;
  }

  /** Reads the file again once it has changed, and then stayed the same for a poll. */
  void poll(Consumer<String> warnings) {
    FileVersion now = FileVersion.of(file);
    pollsUnchanged = now.equals(seen) ? pollsUnchanged + 1 : 0;
    seen = now;
    if (now.equals(read) || pollsUnchanged < (looksUnfinished(now) ? POLLS_WHEN_UNFINISHED : 1)) {
      return;
    }
    try {
      T next = reader.apply(file);
      if (now.equals(FileVersion.of(file))) {
        content = next;
      }
      stale = false;
    } catch (AccessFileException e) {
      stale = true;
      warnings.accept(e.getMessage() + "; what it held before still applies");
    }
    read = now;
  }

  private boolean looksUnfinished(FileVersion now) {
    if (!Objects.equals(now.identity, read.identity) || now.size >= read.size) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      in.skipNBytes(now.size - 1);
      return in.read() != '\n';
    } catch (IOException unreadable) {
      return true;
    }
  }
}
