package dev.weir.gateway.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.weir.event.EventBus;
import dev.weir.event.StateChangeEvent;
import dev.weir.gateway.Gateway;
import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.gateway.source.StoredPolicies.PointerMove;
import dev.weir.gateway.source.StoredPolicies.VersionPointer;
import dev.weir.state.PrivateFiles;
import dev.weir.time.Clock;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A fleet's policy in a policy store. A watch only says when to read again and is never trusted for
 * long, so nothing is lost with it: not to a compaction, a dead link, or a cluster restored to a
 * lower revision.
 */
public final class StoredPolicySource implements PolicySource {
  private static final Logger LOG = LoggerFactory.getLogger(StoredPolicySource.class);
  private static final long RETRY_MILLIS = 500;

  private final StoredPolicies policies;
  private final String description;
  private final Path copy;

  /**
   * Held from a call to the store until its result is noted, so that an older one cannot come last.
   */
  private final Object calls = new Object();

  private final ExecutorService follower =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("weir-policy-store", true));
  private volatile PolicyContent held = PolicyContent.fault("");
  private volatile @Nullable String outage;
  private volatile EventBus events;

  /** Takes over {@code policies}, which is at these endpoints, and closes it with itself. */
  public StoredPolicySource(
      StoredPolicies policies, List<URI> endpoints, Path stateDir, Clock clock) {
    this.policies = policies;
    description =
        endpoints.stream().map(URI::toString).collect(joining(",", policies.name() + " ", " "));
    events = new EventBus(clock);
    copy = stateDir.resolve("last-good.json");
    try {
      look();
    } catch (IOException | RuntimeException e) {
      outage = causeOf(e);
      held = PolicyContent.fault(outage);
    }
  }

  @Override
  public String name() {
    return policies.name();
  }

  @Override
  public String describe() {
    return outage == null ? description.strip() : description + "(away)";
  }

  @Override
  public boolean writable() {
    return true;
  }

  @Override
  public boolean isShared() {
    return true;
  }

  @Override
  public PolicyContent held() {
    return held;
  }

  @Override
  public @Nullable PolicyContent lastGood() {
    if (Files.exists(copy)) {
      try {
        SavedPolicy saved = SavedPolicy.read(copy);
        return PolicyContent.of(saved.text(), saved.version());
      } catch (IOException e) {
        LOG.warn("{} {}", copy, e.getMessage());
      }
    }
    return null;
  }

  @Override
  public void reportTo(Gateway gateway) {
    events = gateway.events();
    gateway.measure(
        () ->
            List.of(
                PrometheusSamples.gauge(
                        "weir_" + name() + "_up",
                        "1 while " + name() + ", which holds the policy, responds.")
                    .dataPoint(PrometheusSamples.level(outage == null ? 1 : 0))
                    .build()));
    String why = outage;
    if (why != null) {
      reportOutage(why);
    }
  }

  private void reportOutage(String why) {
    LOG.warn("The last good policy serves until {} is back: {}", name(), why);
    report(why, "away");
  }

  private void report(String cause, String effect) {
    events.report(StateChangeEvent.EventKind.ofPolicyStore(name()), "", cause, effect);
  }

  private static String causeOf(Exception e) {
    return e instanceof IOException ? String.valueOf(e.getMessage()) : e.toString();
  }

  @Override
  public void watch(Runnable changed) {
    follower.execute(
        () -> {
          try {
            while (!follower.isShutdown()) {
              follow(changed);
            }
          } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
          }
        });
  }

  private void follow(Runnable changed) throws InterruptedException {
    try {
      VersionPointer pointer = look();
      if (outage != null) {
        outage = null;
        LOG.info("{} is back", name());
        report(name() + " responds again", "up");
      }
      changed.run();
      policies.awaitChange(pointer);
    } catch (IOException | RuntimeException e) {
      String why = causeOf(e);
      if (outage == null && !follower.isShutdown()) {
        reportOutage(why);
      }
      outage = why;
      Thread.sleep(RETRY_MILLIS);
    }
  }

  private VersionPointer look() throws IOException {
    synchronized (calls) {
      VersionPointer pointer = policies.pointer();
      PolicyVersion version = pointer.version();
      if (version == null) {
        held = PolicyContent.fault(pointer.fault());
      } else if (!version.equals(held.version())) {
        held = policies.read(version);
      }
      return pointer;
    }
  }

  @Override
  public PolicyVersion serving(PolicyContent served) {
    PolicyVersion version = requireNonNull(served.version());
    try {
      new SavedPolicy(version, served.text()).write(copy);
    } catch (IOException e) {
      LOG.warn(
          "A restart will need {}, since {} cannot be written: {}",
          name(),
          copy,
          PrivateFiles.why(e));
    }
    return version;
  }

  @Override
  public List<PolicyVersion> versions() throws IOException {
    return policies.versions();
  }

  @Override
  public @Nullable SavedPolicy version(long number) throws IOException {
    return policies.version(number);
  }

  @Override
  public RevertibleWrite store(PolicyContent next, @Nullable PolicyContent base)
      throws IOException, PolicyRejectedException {
    PolicyVersion old = next.version();
    Long from = base == null ? null : Long.valueOf(requireNonNull(base.version()).number());
    PointerMove move;
    PolicyContent stored;
    synchronized (calls) {
      move = old == null ? policies.push(next.text(), from) : policies.rollBack(old.number());
      if (move == null) {
        throw new PolicyConflictException("that version has just left the history");
      }
      stored = PolicyContent.of(next.text(), move.to());
      held = stored;
    }
    return new RevertibleWrite() {
      @Override
      public PolicyContent held() {
        return stored;
      }

      @Override
      public void undo() throws IOException {
        policies.undo(move, old == null);
        look();
      }
    };
  }

  @Override
  public void close() {
    follower.shutdownNow();
    policies.close();
  }
}
