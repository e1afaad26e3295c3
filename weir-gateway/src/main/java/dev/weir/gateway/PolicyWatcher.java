package dev.weir.gateway;

import dev.weir.policy.LoadedPolicy;
import dev.weir.policy.PolicyException;
import dev.weir.policy.PolicyLoader;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies a policy file whenever its content changes. It compares content rather than waiting for
 * events, which a ConfigMap, a network disk or a swapped link never sends.
 */
public final class PolicyWatcher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PolicyWatcher.class);
  private static final long POLL_MILLIS = 250;

  private final Path file;
  private final Function<String, @Nullable String> env;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(new DefaultThreadFactory("weir-reload", true));
  private byte @Nullable [] tried;
  private byte @Nullable [] seen;

  /** Notes the file's content. Do this before loading it, so that no change can slip between. */
  public PolicyWatcher(Path file, Function<String, @Nullable String> env) {
    this.file = file;
    this.env = env;
    this.tried = read();
    this.seen = tried;
  }

  public void start(Gateway gateway) {

    timer.scheduleWithFixedDelay(
        () -> poll(gateway), POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  /** Content counts once two looks agree, since half of a file can be a valid policy too. */
  void poll(Gateway gateway) {
    byte[] content = read();
    boolean steady = Arrays.equals(content, seen);
    seen = content;
    if (!steady || Arrays.equals(content, tried)) {
      return;
    }
    tried = content;
    try {
      LoadedPolicy loaded =
          content == null
              ? PolicyLoader.load(file, env)
              : PolicyLoader.load(content, file.toString(), env);
      gateway.apply(loaded.policy());
      loaded.warnings().forEach(warning -> LOG.warn(warning.asWarning()));
      LOG.info("Reloaded {}", file);
    } catch (PolicyException | IOException e) {
      gateway.reloadFailed();
      LOG.error(
          "{} was not reloaded; the last good policy still serves.\n{}", file, e.getMessage());
    } catch (RuntimeException e) {
      gateway.reloadFailed();
      LOG.error("{} was not reloaded, after an unexpected error", file, e);
    }
  }

  /** Null for a file that cannot be read, and for a pipe, which can be read only once. */
  private byte @Nullable [] read() {
    if (!Files.isRegularFile(file)) {
      return null;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(PolicyLoader.MAX_BYTES + 1);
    } catch (IOException e) {
      return null;
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
