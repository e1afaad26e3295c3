package dev.weir.loader;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A policy file's content, as it stands once its writer is done. It compares content rather than
 * waiting for events, which a ConfigMap, a network disk or a swapped link never sends. For one
 * thread at a time.
 *
 * <p>A file that is renamed into place, or reached by a swapped link, is complete. One that is
 * written in place may only have a stalled writer, so its content is {@linkplain #isProvisional
 * provisional} at first. Time counts in looks, so a pause of this process shortens no wait.
 */
public final class StableFileReader {
  /** How often to {@link #look}. */
  public static final long POLL_MILLIS = 250;

  /** How long content is provisional, and how long a failure to read is taken to be transient. */
  public static final int PATIENCE_SECONDS = 15;

  public static final int PATIENCE_LOOKS = (int) (PATIENCE_SECONDS * 1000 / POLL_MILLIS);

  /** Which file a path leads to. Some file systems have no key. */
  private record FileIdentity(Path realPath, @Nullable Object key) {}

  private final Path file;
  private @Nullable FileIdentity identity;
  private byte @Nullable [] seen;
  private boolean seenInPlace;
  private int agreeingLooks;
  private byte @Nullable [] steady;
  private boolean provisional;

  public StableFileReader(Path file) {
    this.file = file;
    assume(read());
  }

  /** Whether the content has changed, which takes two looks that agree, or is now confirmed. */
  public boolean look() {
    byte[] content = read();
    FileIdentity now = identify();
    boolean renamed = now != null && identity != null && !now.equals(identity);
    if (renamed || !Arrays.equals(content, seen)) {
      seenInPlace = !renamed;
      agreeingLooks = 0;
    } else if (agreeingLooks < PATIENCE_LOOKS) {
      agreeingLooks++;
    }
    identity = now;
    seen = content;
    if (agreeingLooks < (content == null ? PATIENCE_LOOKS : 1)) {
      return false;
    }
    boolean complete = content != null && (!seenInPlace || agreeingLooks == PATIENCE_LOOKS);
    if (Arrays.equals(content, steady) && !(provisional && complete)) {
      return false;
    }
    steady = content;
    provisional = !complete;
    return true;
  }

  /** Null if it could not be read. */
  public byte @Nullable [] content() {
    return steady;
  }

  /** Whether the writer of the {@link #content} may have more to write. */
  public boolean isProvisional() {
    return provisional;
  }

  /** Takes this for the whole content, as its own writer may. */
  public void assume(byte @Nullable [] content) {
    identity = identify();
    seen = content;
    steady = content;
    provisional = false;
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

  private @Nullable FileIdentity identify() {
    try {
      Path real = file.toRealPath();
      return new FileIdentity(
          real, Files.readAttributes(real, BasicFileAttributes.class).fileKey());
    } catch (IOException e) {
      return null;
    }
  }
}
