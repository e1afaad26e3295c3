package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import dev.weir.policy.SteadyFile;
import dev.weir.state.Disk;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A policy file, with its history. */
public final class FileSource implements PolicySource {
  private static final Logger LOG = LoggerFactory.getLogger(FileSource.class);

  private final Path file;
  private final FileHistory history;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-reload", true));
  private final SteadyFile steady;
  private volatile Held held;
  private volatile boolean writable;

  public FileSource(Path file, Path stateDir, Clock clock) {
    this.file = file;
    history = new FileHistory(stateDir.resolve("policies"), clock);
    steady = new SteadyFile(file);
    held = decode(steady.content());
    writable = canReplace();
  }

  @Override
  public String name() {
    return file.toString();
  }

  @Override
  public boolean writable() {
    return writable;
  }

  @Override
  public Held held() {
    return held;
  }

  @Override
  public void watch(Runnable changed) {
    Runnable poll =
        () -> {
          if (look()) {
            changed.run();
          }
        };
    timer.scheduleWithFixedDelay(
        poll, SteadyFile.POLL_MILLIS, SteadyFile.POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  synchronized boolean look() {
    writable = canReplace();
    boolean changed = steady.look();
    if (changed) {
      held = decode(steady.content());
    }
    return changed;
  }

  @Override
  public synchronized Version serving(Held served) {
    return history.serving(served);
  }

  @Override
  public synchronized List<Version> versions() {
    return history.versions();
  }

  @Override
  public synchronized @Nullable SavedPolicy version(long number) {
    return history.version(number);
  }

  @Override
  public synchronized Change store(Held next, @Nullable Held base) throws IOException {
    byte[] before = steady.read();
    if (before == null) {
      throw new IOException(file + " cannot be read");
    }
    if (base != null && !(base.equals(held) && Arrays.equals(before, steady.content()))) {
      throw new LostRaceException(file + " has just been edited");
    }
    byte[] steadyBefore = steady.content();
    Held heldBefore = held;
    byte[] after = next.text().getBytes(UTF_8);
    try {
      history.keepAside(before, decode(before));
      replace(after);
    } catch (IOException e) {
      throw new IOException("cannot replace " + file + ": " + Disk.why(e), e);
    }
    hold(after, next);
    return new Change() {
      @Override
      public Held held() {
        return next;
      }

      @Override
      public void undo() throws IOException {
        synchronized (FileSource.this) {
          if (Arrays.equals(steady.read(), after)) {
            replace(before);
            hold(steadyBefore, heldBefore);
          }
        }
      }
    };
  }

  private void hold(byte @Nullable [] content, Held decoded) {
    steady.assume(content);
    held = decoded;
  }

  /** Replaces what a link leads to, and not the link. */
  private void replace(byte[] content) throws IOException {
    Path real = file.toRealPath();
    Path next = Disk.draftOf(real);
    PosixFileAttributes old = Files.readAttributes(real, PosixFileAttributes.class);
    Disk.replace(
        real,
        next,
        out -> {
          out.write(content);
          var view = Files.getFileAttributeView(next, PosixFileAttributeView.class);
          // Under another group, the same permissions would open the file to other readers.
          view.setGroup(old.group());
          view.setPermissions(old.permissions());
          try {
            view.setOwner(old.owner());
          } catch (IOException e) {
            LOG.warn("{} now belongs to the gateway's user: {}", file, Disk.why(e));
          }
        });
  }

  /** Root may write anything, but a file that nobody is meant to write stays as it is. */
  private boolean canReplace() {
    try {
      Path real = file.toRealPath();
      return Files.isWritable(real)
          && Files.isWritable(requireNonNullElse(real.getParent(), real))
          && PosixFilePermissions.toString(Files.getPosixFilePermissions(real)).contains("w");
    } catch (IOException e) {
      return false;
    }
  }

  private Held decode(byte @Nullable [] content) {
    if (content == null && Files.exists(file) && !Files.isRegularFile(file)) {
      return Held.fault(file + " is no longer a regular file");
    }
    try {
      return Held.of(
          content == null ? PolicyLoader.read(file) : PolicyLoader.decode(content, name()), null);
    } catch (PolicyException e) {
      return Held.fault(e.getMessage());
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
