package dev.weir.gateway.source;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.loader.StableFileReader;
import dev.weir.state.PrivateFiles;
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
public final class FilePolicySource implements PolicySource {
  private static final Logger LOG = LoggerFactory.getLogger(FilePolicySource.class);

  private final Path file;
  private final PolicyFileHistory history;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-reload", true));
  private final StableFileReader reader;
  private volatile PolicyContent held;
  private volatile boolean writable;

  public FilePolicySource(Path file, Path stateDir, Clock clock) {
    this.file = file;
    history = new PolicyFileHistory(stateDir.resolve("policies"), clock);
    reader = new StableFileReader(file);
    held = decode(reader.content());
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
  public PolicyContent held() {
    return held;
  }

  @Override
  public synchronized boolean isProvisional(PolicyContent asked) {
    return !asked.equals(held) || reader.isProvisional();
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
        poll, StableFileReader.POLL_MILLIS, StableFileReader.POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  synchronized boolean look() {
    writable = canReplace();
    boolean changed = reader.look();
    if (changed) {
      held = decode(reader.content());
    }
    return changed;
  }

  @Override
  public synchronized PolicyVersion serving(PolicyContent served) {
    return history.serving(served);
  }

  @Override
  public synchronized List<PolicyVersion> versions() {
    return history.versions();
  }

  @Override
  public synchronized @Nullable SavedPolicy version(long number) {
    return history.version(number);
  }

  @Override
  public synchronized RevertibleWrite store(PolicyContent next, @Nullable PolicyContent base)
      throws IOException {
    byte[] before = reader.read();
    if (before == null) {
      throw new IOException(file + " cannot be read");
    }
    if (base != null && !(base.equals(held) && Arrays.equals(before, reader.content()))) {
      throw new PolicyConflictException(file + " has just been edited");
    }
    byte[] stableBefore = reader.content();
    PolicyContent heldBefore = held;
    byte[] after = next.text().getBytes(UTF_8);
    try {
      history.keepAside(before, decode(before));
      replace(after);
    } catch (IOException e) {
      throw new IOException("cannot replace " + file + ": " + PrivateFiles.why(e), e);
    }
    hold(after, next);
    return new RevertibleWrite() {
      @Override
      public PolicyContent held() {
        return next;
      }

      @Override
      public void undo() throws IOException {
        synchronized (FilePolicySource.this) {
          if (Arrays.equals(reader.read(), after)) {
            replace(before);
            hold(stableBefore, heldBefore);
          }
        }
      }
    };
  }

  private void hold(byte @Nullable [] content, PolicyContent decoded) {
    reader.assume(content);
    held = decoded;
  }

  /** Replaces what a link leads to, and not the link. */
  private void replace(byte[] content) throws IOException {
    Path real = file.toRealPath();
    Path next = PrivateFiles.draftOf(real);
    PosixFileAttributes old = Files.readAttributes(real, PosixFileAttributes.class);
    PrivateFiles.replace(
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
            LOG.warn("{} now belongs to the gateway's user: {}", file, PrivateFiles.why(e));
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

  private PolicyContent decode(byte @Nullable [] content) {
    if (content == null && Files.exists(file) && !Files.isRegularFile(file)) {
      return PolicyContent.fault(file + " is no longer a regular file");
    }
    try {
      return PolicyContent.of(
          content == null ? PolicyLoader.read(file) : PolicyLoader.decode(content, name()), null);
    } catch (PolicyException e) {
      return PolicyContent.fault(e.getMessage());
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
