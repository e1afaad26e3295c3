package dev.weir.policy;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A policy file's content, as it stands once its writer is done. It compares content rather than
 * waiting for events, which a ConfigMap, a network disk or a swapped link never sends. For one
 * thread at a time.
 */
public final class SteadyFile {
  /** How often to {@link #look}. */
  public static final long POLL_MILLIS = 250;

  private final Path file;
  private byte @Nullable [] seen;
  private byte @Nullable [] steady;

  public SteadyFile(Path file) {
    this.file = file;
    assume(read());
  }

  /** Whether it has changed. That takes two looks that agree, as half a file can be valid too. */
  public boolean look() {
    byte[] content = read();
    boolean changed = Arrays.equals(content, seen) && !Arrays.equals(content, steady);
    seen = content;
    steady = changed ? content : steady;
    return changed;
  }

  /** Null if it could not be read. */
  public byte @Nullable [] content() {
    return steady;
  }

  /** Takes this for the content, as its own writer may. */
  public void assume(byte @Nullable [] content) {
    seen = content;
    steady = content;
  }

  /** What it holds now. Null for a file that cannot be read, and for a pipe, which would block. */
  public byte @Nullable [] read() {
    if (!Files.isRegularFile(file)) {
      return null;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(PolicyLoader.MAX_BYTES + 1);
    } catch (IOException e) {
      return null;
    }
  }
}
