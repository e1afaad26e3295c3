package dev.weir.gateway.telemetry;

import dev.weir.policy.TelemetrySettings;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The file or standard stream that a log is appended to. Any call may block. For one thread. */
final class LogDestination {
  private final TelemetrySettings.LogOutput output;
  private @Nullable OutputStream file;
  private @Nullable Object fileKey;

  /** Whether a failed write may have left half a line. */
  private boolean torn;

  LogDestination(TelemetrySettings.LogOutput output) {
    this.output = output;
  }

  /**
   * Fails if the file cannot be written. A named pipe is not tried, since that waits for a reader.
   */
  static void check(String key, TelemetrySettings.LogOutput output) throws IOException {
    if (output instanceof TelemetrySettings.LogFileOutput named && !isSpecial(named.path())) {
      try {
        new FileOutputStream(named.path().toFile(), true).close();
      } catch (IOException e) {
        throw new IOException(key + " cannot be written: " + e.getMessage(), e);
      }
    }
  }

  /** Lets go of a file that has been renamed or removed, so that the next write makes a new one. */
  void followRotation() throws IOException {
    if (file != null
        && output instanceof TelemetrySettings.LogFileOutput named
        && !Objects.equals(fileKey, keyOf(named.path()))) {
      close();
    }
  }

  /** Appends whole lines. */
  void write(byte[] lines, int length) throws IOException {
    if (output instanceof TelemetrySettings.LogFileOutput named) {
      if (file == null) {
        file = new FileOutputStream(named.path().toFile(), true);
        fileKey = keyOf(named.path());
      }
      append(file, lines, length);
    } else {
      // A pipe splits long writes, and both logs may share it.
      synchronized (LogDestination.class) {
        append(standard(), lines, length);
      }
    }
  }

  private OutputStream standard() {
    if (file == null) {
      boolean isOut = output == TelemetrySettings.StandardStream.STDOUT;
      file = new FileOutputStream(isOut ? FileDescriptor.out : FileDescriptor.err);
    }
    return file;
  }

  private void append(OutputStream out, byte[] lines, int length) throws IOException {
    if (torn) {
      out.write('\n');
    }
    torn = true;
    out.write(lines, 0, length);
    torn = false;
  }

  void close() throws IOException {
    OutputStream open = file;
    if (open != null && output instanceof TelemetrySettings.LogFileOutput) {
      file = null;
      torn = false;
      open.close();
    }
  }

  private static boolean isSpecial(Path path) {
    return Files.exists(path) && !Files.isRegularFile(path) && !Files.isDirectory(path);
  }

  private static @Nullable Object keyOf(Path path) throws IOException {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    } catch (NoSuchFileException gone) {
      return null;
    }
  }
}
